-- With no GROUP, since a secured shuffle needs Hadoop's native library.
REGISTER 'udfs/witness.py' USING python3 AS py;

readings = LOAD '$INPUT' USING org.pigkit.Loader('loaders/readings.py');
named = FOREACH readings GENERATE id, py.shout(machine), py.user();
STORE named INTO '$OUTPUT' USING org.pigkit.Storer('loaders/readings.py');
