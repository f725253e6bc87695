REGISTER '$PIGKIT/pigkit.jar';
REGISTER '$PIGKIT/udfs/eval.py' USING jython AS ev;
REGISTER 'udfs/plain.py' USING jython AS mine;
DEFINE geometric_mean org.pigkit.Aggregate('udfs/algebraic.py', 'geometric_mean');
DEFINE label org.pigkit.Udf('udfs/typed.py', 'label', 'prefix=№');
DEFINE tally org.pigkit.Aggregate('udfs/typed.py', 'tally');
SET pig.splitCombination false;
SET mapreduce.input.fileinputformat.split.maxsize $SPLIT;

readings = LOAD '$INPUT' USING org.pigkit.Loader('loaders/readings.py', 'marks=$MARKS');
copy = FOREACH readings GENERATE id, machine, value;
STORE copy INTO '$OUTPUT/copy' USING org.pigkit.Storer('loaders/readings.py', 'marks=$MARKS');

machines = FOREACH (GROUP readings BY machine) GENERATE
    ev.sort_chars(group), mine.shout(group), label(group),
    FLATTEN(tally(readings.id)), ROUND_TO(geometric_mean(readings.value), 6);
STORE machines INTO '$OUTPUT/machines';

few = FILTER readings BY id % 10000L == 0L;
tasks = FOREACH few GENERATE $3, FLATTEN(mine.surroundings('$LAUNCHER_FILES'));
STORE tasks INTO '$OUTPUT/tasks';
