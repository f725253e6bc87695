shops = LOAD 'input' AS (shop:chararray);
