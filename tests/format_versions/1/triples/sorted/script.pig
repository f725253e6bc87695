sales = LOAD '$INPUT' AS (fruit:chararray, sold:int);
ranked = ORDER sales BY sold DESC;
STORE ranked INTO '$OUTPUT';
