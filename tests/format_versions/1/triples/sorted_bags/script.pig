sales = LOAD '$INPUT' AS (fruit:chararray, sold:int);
best = FOREACH (GROUP sales BY fruit) {
    down = ORDER sales BY sold DESC;
    GENERATE group AS fruit, down.sold AS sold;
};
STORE best INTO '/warehouse/best';
