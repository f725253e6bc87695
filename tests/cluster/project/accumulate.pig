REGISTER '$PIGKIT/pigkit.jar';
DEFINE rows_seen org.pigkit.Accumulate('udfs/typed.py', 'rows_seen');

readings = LOAD '$INPUT' USING PigStorage(';') AS (id:long, machine:chararray);
counts = FOREACH (GROUP readings BY machine) GENERATE group, rows_seen(readings.id);
STORE counts INTO '$OUTPUT/counts';
