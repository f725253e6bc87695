people = LOAD '/warehouse/people' AS (id:int, name:chararray, tags:{(tag:chararray)});
visits = LOAD '/warehouse/visits' USING PigStorage(',') AS (id:int, page:chararray, seconds:double);

joined = JOIN people BY id LEFT, visits BY id;
by_name = GROUP joined BY name;
times = FOREACH by_name GENERATE group AS name, SUM(joined.seconds) AS seconds, joined.page AS pages;
longest = ORDER times BY seconds DESC;
tagged = FOREACH people GENERATE name, FLATTEN(tags);
