sales = LOAD 'sales' AS (fruit:chararray, sold:int);
totals = FOREACH (GROUP sales BY fruit) GENERATE group AS fruit, SUM(sales.sold) AS sold;
