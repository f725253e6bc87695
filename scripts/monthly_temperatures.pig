-- Each station's mean temperature in January to December, in °C: points for kmeans.py and canopy.py.
-- A station is left out unless it has readings in all twelve months.
--   INPUT: GSOD files (.op or CSV; plain, gzipped or in tar archives), or a folder of them
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/climates.op'

REGISTER '$PIGKIT/pigkit.jar';

days = LOAD '$INPUT' USING org.pigkit.Loader('loaders/gsod.py');
measured = FILTER days BY temperature_c IS NOT NULL;
readings = FOREACH measured GENERATE station, GetMonth(time) AS month, temperature_c;

months = FOREACH (GROUP readings BY (station, month)) GENERATE
    FLATTEN(group) AS (station, month), ROUND_TO(AVG(readings.temperature_c), 2) AS mean_c;

whole_years = FILTER (GROUP months BY station) BY COUNT(months) == 12;
points = FOREACH whole_years {
    in_order = ORDER months BY month;
    GENERATE group AS station, FLATTEN(BagToTuple(in_order.mean_c));
};

STORE points INTO '$OUTPUT';
