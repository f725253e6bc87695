REGISTER '$PIGKIT/udfs/eval.py' USING jython AS ev;
DEFINE gsod `python3 gsod.pyz columns=station,temperature_c` SHIP('$PIGKIT/standalone/gsod.pyz');

lines = LOAD '$INPUT' USING TextLoader();
days = STREAM lines THROUGH gsod AS (station:chararray, temperature_c:double);
rows = FOREACH days GENERATE ev.sort_chars(station), ROUND_TO(temperature_c, 1);
STORE rows INTO '$OUTPUT/rows';
