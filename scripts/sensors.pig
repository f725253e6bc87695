-- Positive readings of one channel: all of them, the ten highest, each machine's figures, and a sample.
--   INPUT: comma-separated machine_name, record_date, channel_1, channel_2, channel_3
--   CHANNEL: the one to look at
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/sensors.csv'
%default CHANNEL 'channel_1'

REGISTER '$PIGKIT/pigkit.jar';
DEFINE geometric_mean org.pigkit.python3.Aggregate('$PIGKIT/udfs/algebraic.py', 'geometric_mean');
DEFINE sample_by_key org.pigkit.python3.Udf('$PIGKIT/udfs/filters.py', 'sample_by_key');

loaded = LOAD '$INPUT' USING org.pigkit.Loader('$PIGKIT/loaders/csv_file.py', 'header=false') AS (
    machine_name:chararray, record_date:chararray, channel_1:chararray, channel_2:chararray, channel_3:chararray);
-- A header row may or may not be there.
records = FILTER loaded BY machine_name IS NULL OR LOWER(TRIM(machine_name)) != 'machine_name';
readings = FOREACH records GENERATE
    TRIM(machine_name) AS machine_name, TRIM(record_date) AS record_date,
    (double) channel_1 AS channel_1, (double) channel_2 AS channel_2, (double) channel_3 AS channel_3;

-- Pig finds NaN greater than 0, but not less than infinity.
positive = FILTER readings BY $CHANNEL > 0 AND $CHANNEL < (double) 'Infinity';

ranked = ORDER positive BY $CHANNEL DESC, machine_name, record_date;
highest = LIMIT ranked 10;

machines = FOREACH (GROUP positive BY machine_name) GENERATE
    group AS machine_name,
    AVG(positive.$CHANNEL) AS average,
    SUM(positive.$CHANNEL) AS total,
    geometric_mean(positive.$CHANNEL) AS geometric_mean;

-- Unlike SAMPLE, sample_by_key picks the same rows in every run.
SPLIT positive INTO
    presses IF machine_name == 'press',
    lathes IF machine_name == 'lathe',
    others IF machine_name IS NULL OR (machine_name != 'press' AND machine_name != 'lathe');
some_presses = FOREACH (FILTER presses BY sample_by_key(TOTUPLE(*), 0.25)) GENERATE *, 0.25 AS rate;
some_lathes = FOREACH (FILTER lathes BY sample_by_key(TOTUPLE(*), 0.5)) GENERATE *, 0.5 AS rate;
some_others = FOREACH (FILTER others BY sample_by_key(TOTUPLE(*), 0.75)) GENERATE *, 0.75 AS rate;
sampled = UNION ONSCHEMA some_presses, some_lathes, some_others;

STORE positive INTO '$OUTPUT/positive';
STORE highest INTO '$OUTPUT/highest';
STORE machines INTO '$OUTPUT/machines';
STORE sampled INTO '$OUTPUT/sampled';
