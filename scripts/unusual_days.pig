-- The days furthest from their station's usual temperature for the time of year, in °C.
-- It trains a scikit-learn model for each station, and applies the models to many days at a time.
--   INPUT: GSOD files (.op or CSV; plain, gzipped or in tar archives), or a folder of them
--   DAYS: how many to list
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/climates.op'
%default DAYS 5

REGISTER '$PIGKIT/pigkit.jar';
REGISTER '$PIGKIT/scripts/unusual_days_model.py' USING python3 AS seasons;

loaded = LOAD '$INPUT' USING org.pigkit.Loader('loaders/gsod.py');
days = FOREACH (FILTER loaded BY temperature_c IS NOT NULL) GENERATE station, time, temperature_c;

trained = FOREACH (GROUP days BY station) GENERATE group AS station, seasons.train(days) AS model;
models = FILTER trained BY model IS NOT NULL;

scored = FOREACH (JOIN days BY station, models BY station USING 'replicated') GENERATE
    days::station AS station, time, temperature_c, seasons.usual(model, time) AS usual_c;
rounded = FOREACH scored GENERATE
    station, ToString(time, 'yyyy-MM-dd') AS day, ROUND_TO(temperature_c, 2) AS temperature_c,
    ROUND_TO(usual_c, 2) AS usual_c, ROUND_TO(ABS(temperature_c - usual_c), 2) AS off_by_c;

ranked = ORDER rounded BY off_by_c DESC, station, day;
unusual = LIMIT ranked $DAYS;
STORE unusual INTO '$OUTPUT';
