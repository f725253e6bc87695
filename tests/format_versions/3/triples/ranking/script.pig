sales = LOAD '$INPUT' AS (fruit:chararray, sold:int);
ranked = ORDER sales BY sold DESC, fruit;
names = FOREACH ranked GENERATE fruit;
best = FOREACH (GROUP sales BY fruit) {
    down = ORDER sales BY sold DESC;
    GENERATE group AS fruit, down AS sales;
};
STORE ranked INTO '$OUTPUT/ranked';
STORE names INTO '$OUTPUT/names';
