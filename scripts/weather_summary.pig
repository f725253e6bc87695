-- Each station's year from NOAA's daily summaries: the mean of the daily means, and the extremes, in °C.
--   INPUT: GSOD files (.op or CSV; plain, gzipped or in tar archives), or a folder of them
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/gsod'

REGISTER '$PIGKIT/pigkit.jar';

days = LOAD '$INPUT' USING org.pigkit.Loader('loaders/gsod.py');
readings = FOREACH days GENERATE
    station, GetYear(time) AS year, temperature_c, min_temperature_c, max_temperature_c;

years = GROUP readings BY (station, year);
summary = FOREACH years GENERATE
    FLATTEN(group) AS (station, year),
    ROUND_TO(AVG(readings.temperature_c), 2) AS mean_c,
    ROUND_TO(MIN(readings.min_temperature_c), 2) AS lowest_c,
    ROUND_TO(MAX(readings.max_temperature_c), 2) AS highest_c;

STORE summary INTO '$OUTPUT';
