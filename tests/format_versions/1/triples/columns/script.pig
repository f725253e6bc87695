sales = LOAD '$INPUT' AS (fruit:chararray, sold:int);
prices = LOAD 'prices';
shops = LOAD 'shops' AS (shop:chararray);
joined = JOIN sales BY fruit, prices BY fruit;
nameless = FOREACH shops GENERATE UPPER(shop), TOTUPLE(shop, 1);
untyped = LOAD 'untyped';
same = FILTER untyped BY $0 IS NOT NULL;
