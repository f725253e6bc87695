-- Nothing registers pigkit.jar but this line.
REGISTER 'udfs/modern.py' USING python3 AS py;

readings = LOAD '$INPUT' USING org.pigkit.Loader('loaders/separated.py');
scaled = FOREACH readings GENERATE machine, FLATTEN(py.scaled(value));
machines = FOREACH (GROUP scaled BY machine) GENERATE
    py.shout(group), FLATTEN(py.summary(scaled.(value, batch)));
STORE machines INTO '$OUTPUT' USING org.pigkit.Storer('loaders/separated.py');
