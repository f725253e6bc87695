sales = LOAD '$INPUT' AS (fruit:chararray, sold:int);
sh true
big = FILTER sales BY sold >= $LEAST;
shares = FOREACH big GENERATE fruit, sold / $PARTS, '$NOTE';
STORE shares INTO '$OUTPUT';
