-- Counts the visits of known users for each tag, the most visited first.
visits = LOAD '$INPUT' AS (who:chararray, day:chararray, seconds:int, tags:{(tag:chararray)});
recent = FILTER visits BY day >= '$SINCE';
tagged = FOREACH recent GENERATE who, seconds, FLATTEN(tags) AS tag;
counted = FOREACH (GROUP tagged BY tag) GENERATE
    group AS tag, COUNT(tagged) AS visits, AVG(tagged.seconds) AS seconds;
totals = ORDER counted BY visits DESC;
STORE totals INTO '$OUTPUT';
