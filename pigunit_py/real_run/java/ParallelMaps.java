package org.pigkit.run;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.net.InetSocketAddress;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.pig.FuncSpec;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigHadoopLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POUserFunc;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.io.FileSpec;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/**
 * Lets a local job run several map tasks at a time, if all that they run is known to share nothing.
 *
 * <p>Local tasks are threads, which share Java's statics and Jython's interpreter. Pig has no hook for one job's
 * settings, but Hadoop shows them to each ClientProtocolProvider as it looks for a cluster. This provider only edits
 * the settings, and never offers a cluster. With a Pig or Hadoop that works otherwise, tasks run one at a time.
 */
public final class ParallelMaps extends ClientProtocolProvider {
    private static final Log LOG = LogFactory.getLog(ParallelMaps.class);
    private static final String WANTED = "pigkit.parallel.maps", TASKS = "mapreduce.local.map.tasks.maximum";
    /** Each task may have a Python process, whose memory is not ours to limit. */
    private static final int MOST_TASKS = 8;
    private static final int HEAP_PER_SORT_BUFFER = 4;

    private static final String[] PLANS = {"pig.loads", "pig.mapPlan", "pig.combinePlan", "pig.map.stores"};
    private static final String[] CLASSES = {"mapreduce.job.partitioner.class", "mapreduce.job.output.key.comparator.class"};
    /**
     * Left out: RANK, STREAM, merge joins and map-side aggregation, which keep the task in a static field; and
     * replicated and skewed joins, which would hold their table once for each task.
     */
    private static final Pattern OPERATORS = Pattern.compile(
        "org\\.pigkit\\.plan\\.\\w+|org\\.apache\\.pig\\..*\\.(expressionOperators\\.\\w+|relationalOperators\\.PO"
        + "(Load|Store|ForEach|Filter|Union|Split|Limit|Sort|Distinct|Package|(PreCombiner)?LocalRearrange))");
    /** Python 3 has a process for each task. The built-in functions left out have static state, or call other code. */
    private static final Pattern FUNCTIONS = Pattern.compile(
        "org\\.pigkit\\.(Loader|Storer|combiner\\.InitialStage|engine\\.(GivenRows|BatchStorer)|python3\\.[\\w$]+)"
        + "|org\\.apache\\.pig\\.impl\\.(io\\.InterStorage|builtin\\.(IdentityColumn|ReadScalars|RandomSampleLoader))"
        + "|org\\.apache\\.pig\\.builtin\\.(?!RANDOM|\\w*Invoke|FunctionWrapper|Hive|Orc|Avro|Trevni|Parquet|Bloom)[\\w$]+");

    /** Pig starts a thread to submit each set of jobs that run together. One job of the set gets the cores. */
    private static final ThreadLocal<Boolean> ARE_CORES_TAKEN = ThreadLocal.withInitial(() -> false);

    @Override
    public ClientProtocol create(Configuration job) {
        boolean isLocalPigJob = "local".equals(job.get("mapreduce.framework.name")) && job.get(PLANS[0]) != null;
        if (isLocalPigJob && job.getBoolean(WANTED, false) && job.get(TASKS) == null) {
            int tasks = ARE_CORES_TAKEN.get() || !sharesNothing(job) ? 1 : tasksThatFit(job);
            LOG.info("Map tasks at a time for " + job.get("pig.alias") + ": " + tasks);
            job.setInt(TASKS, tasks);
            if (tasks > 1) {
                ARE_CORES_TAKEN.set(true);
                // Pig makes these on first use, with no lock.
                PigStatusReporter.getInstance();
                PigHadoopLogger.getInstance();
            }
        }
        return null;
    }

    @Override
    public ClientProtocol create(InetSocketAddress address, Configuration job) {
        return null;
    }

    @Override
    public void close(ClientProtocol client) {}

    private static int tasksThatFit(Configuration job) {
        long sortBuffer = Math.max(1, job.getLong("mapreduce.task.io.sort.mb", 100)) << 20;
        long fit = Runtime.getRuntime().maxMemory() / (HEAP_PER_SORT_BUFFER * sortBuffer);
        return (int) Math.max(1, Math.min(fit, Math.min(MOST_TASKS, Runtime.getRuntime().availableProcessors())));
    }

    private static boolean sharesNothing(Configuration job) {
        try {
            for (String key : CLASSES) {
                require(job.get(key, "org.apache.pig.").startsWith("org.apache.pig."), job.get(key));
            }
            for (String key : PLANS) {
                if (job.getRaw(key) != null) {
                    try (PlanReader plan = new PlanReader(job.getRaw(key))) {
                        plan.readObject();
                    }
                }
            }
            return true;
        } catch (IOException | ClassNotFoundException | RuntimeException reason) {
            LOG.info("Not known to be safe beside another task: " + reason.getMessage());
            return false;
        }
    }

    private static void require(boolean isKnown, String name) throws IOException {
        if (!isKnown) {
            throw new IOException(name);
        }
    }

    /**
     * Checks each operator and function of a plan as it is deserialized, since Pig's visitors miss some. It stops
     * before it would construct a user's class.
     */
    private static final class PlanReader extends ObjectInputStream {
        /** A LOAD holds Pig's context, which lists every function that the script defines, used here or not. */
        private boolean isInContext;

        PlanReader(String serialized) throws IOException {
            super(new InflaterInputStream(new ByteArrayInputStream(ObjectSerializer.decodeBytes(serialized))));
            enableResolveObject(true);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass described) throws IOException, ClassNotFoundException {
            isInContext |= described.getName().equals(PigContext.class.getName());
            return Class.forName(described.getName(), false, PigContext.getClassLoader());
        }

        @Override
        protected Object resolveObject(Object part) throws IOException {
            if (part instanceof PhysicalOperator) {
                require(OPERATORS.matcher(part.getClass().getName()).matches(), part.getClass().getName());
            }
            if (part instanceof PigContext) {
                isInContext = false;
            } else if (part instanceof FuncSpec && !isInContext) {
                check((FuncSpec) part);
            } else if (part instanceof POUserFunc) {  // these two may share their FuncSpec with the context
                check(((POUserFunc) part).getFuncSpec());
            } else if (part instanceof FileSpec && ((FileSpec) part).getFuncSpec() != null) {
                check(((FileSpec) part).getFuncSpec());
            }
            return part;
        }

        private static void check(FuncSpec function) throws IOException {
            String name = PigContext.resolveClassName(function.getClassName()).getName();
            require(FUNCTIONS.matcher(name).matches(), function.toString());
            if (name.endsWith(".RandomSampleLoader")) {
                check(new FuncSpec(function.getCtorArgs()[0]));  // the loader that it samples
            }
        }
    }
}
