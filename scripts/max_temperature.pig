-- The highest air temperature of each year, in °C, leaving out readings that failed NOAA's checks.
--   INPUT: files of ISD (which ended in August 2025) and of GHCN-hourly (which goes on), in any mix
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/{isd,ghcnh}'

REGISTER '$PIGKIT/pigkit.jar';

reports = LOAD '$INPUT' USING org.pigkit.Loader('loaders/hourly.py');
measured = FILTER reports BY temperature_c IS NOT NULL;
readings = FOREACH measured GENERATE GetYear(time) AS year, temperature_c;

years = GROUP readings BY year;
highest = FOREACH years GENERATE group AS year, MAX(readings.temperature_c) AS highest_c;

STORE highest INTO '$OUTPUT';
