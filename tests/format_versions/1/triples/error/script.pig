sales = LOAD '$INPUT' AS (fruit:chararray, sold:int);
ASSERT sales BY sold > 3, 'sold too few';
STORE sales INTO '$OUTPUT';
