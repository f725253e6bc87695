-- The highest air temperature of each year, in °C, leaving out readings that failed NOAA's checks.
--   INPUT: ISD files (fixed-width or global-hourly CSV), or a folder of them
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/isd'

REGISTER '$PIGKIT/pigkit.jar';

reports = LOAD '$INPUT' USING org.pigkit.Loader('loaders/isd.py');
measured = FILTER reports BY temperature_c IS NOT NULL;
readings = FOREACH measured GENERATE GetYear(time) AS year, temperature_c;

years = GROUP readings BY year;
highest = FOREACH years GENERATE group AS year, MAX(readings.temperature_c) AS highest_c;

STORE highest INTO '$OUTPUT';
