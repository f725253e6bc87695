-- Local parts of email addresses that, with their characters sorted, belong to more than one consumer.
-- tgibbs and tgbbis under different consumer links give bbgist.
--   INPUT: comma-separated seqid, cl (the consumer link), local, domain, fn, ln, zip, email
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/people.csv'

REGISTER '$PIGKIT/udfs/eval.py' USING jython AS ev;

people = LOAD '$INPUT' USING PigStorage(',') AS (
    seqid:long, cl:chararray, local:chararray, domain:chararray,
    fn:chararray, ln:chararray, zip:chararray, email:chararray);

-- PigStorage keeps the quotes and spaces around a field.
keyed = FOREACH people GENERATE
    ev.sort_chars(TRIM(REPLACE(local, '"', ''))) AS sorted_local,
    TRIM(REPLACE(cl, '"', '')) AS cl;
known = FILTER keyed BY sorted_local != '' AND cl != '';
links = DISTINCT known;

counted = FOREACH (GROUP links BY sorted_local) GENERATE group AS sorted_local, COUNT(links) AS consumers;
shared = FOREACH (FILTER counted BY consumers > 1) GENERATE sorted_local;

STORE shared INTO '$OUTPUT';
