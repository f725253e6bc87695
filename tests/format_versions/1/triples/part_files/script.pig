sales = LOAD '$INPUT' AS (fruit:chararray, sold:int);
STORE sales INTO '$OUTPUT';
