-- The stations with the highest temperatures, in °C, by name and hottest first.
--   INPUT: GSOD files, or a folder of them
--   STATIONS: isd-history.csv. A station that it lacks stays in the result, with no name.
--   TOP: how many stations
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/gsod'
%default STATIONS '$PIGKIT/scripts/samples/isd-history.csv'
%default TOP 10

REGISTER '$PIGKIT/pigkit.jar';

days = LOAD '$INPUT' USING org.pigkit.Loader('loaders/gsod.py');
measured = FILTER days BY max_temperature_c IS NOT NULL;
readings = FOREACH measured GENERATE station, max_temperature_c;
by_station = GROUP readings BY station;
peaks = FOREACH by_station GENERATE
    group AS station, ROUND_TO(MAX(readings.max_temperature_c), 2) AS highest_c;

stations = LOAD '$STATIONS' USING org.pigkit.Loader('loaders/stations.py');
joined = JOIN peaks BY station LEFT OUTER, stations BY station USING 'replicated';
named = FOREACH joined GENERATE name AS name, country AS country, peaks::station AS station, highest_c AS highest_c;

ranked = ORDER named BY highest_c DESC, station;
hottest = LIMIT ranked $TOP;

STORE hottest INTO '$OUTPUT';
