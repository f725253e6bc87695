package org.pigkit.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.pig.LoadFunc;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.newplan.Operator;
import org.apache.pig.newplan.OperatorPlan;
import org.apache.pig.newplan.logical.relational.LOLoad;
import org.apache.pig.newplan.logical.relational.LOStore;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.tools.pigstats.OutputStats;
import org.apache.pig.tools.pigstats.PigProgressNotificationListener;
import org.apache.pig.tools.pigstats.PigStats;
import org.apache.pig.tools.pigstats.ScriptState;

/**
 * The STOREs into local folders that Pig launches together. They are locked against other runs and, under
 * --overwrite, replace earlier results as soon as all have succeeded, so the rest of the script reads the new ones.
 */
public final class Stores {
    private static final String REPORT_FILE = System.getProperty("pigkit.stores");
    private static String lockFile = System.getProperty("pigkit.locks"); // null: do nothing
    private static boolean overwrite = Boolean.getBoolean("pigkit.overwrite");

    /** Embedded Python can run several scripts at once, each on a thread of its own. */
    private static final Map<Thread, Stores> BY_THREAD = new HashMap<>();
    private static final Object LISTENER = Proxy.newProxyInstance(
            Stores.class.getClassLoader(), new Class<?>[] {PigProgressNotificationListener.class}, Stores::notified);
    private static final Set<Path> LOCKED = new HashSet<>();
    private static final Set<Path> STORED = new HashSet<>();
    private static final Set<Path> LOADED = new HashSet<>();
    private static FileChannel locks;

    private final Map<LOStore, Output> outputs = new LinkedHashMap<>();
    private boolean isRunning;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Stores::abandonAll));
    }

    /** For a JVM that runs one script after another, in place of the system properties. */
    public static synchronized void begin(String lockFile, boolean overwrite) {
        Stores.lockFile = lockFile;
        Stores.overwrite = overwrite;
    }

    /** Ends one script: removes its unfinished output and frees its locks, as the JVM's exit would. */
    public static synchronized void end() throws IOException {
        abandonAll();
        BY_THREAD.clear();
        LOCKED.clear();
        STORED.clear();
        LOADED.clear();
        lockFile = null;
        if (locks != null) {
            locks.close();
            locks = null;
        }
    }

    public static synchronized void prepare(OperatorPlan plan) throws FrontendException {
        if (lockFile == null) {
            return;
        }
        if (ScriptState.get().getAllListeners().stream().noneMatch(each -> each == LISTENER)) {
            ScriptState.get().registerListener((PigProgressNotificationListener) LISTENER);
        }
        try {
            BY_THREAD.computeIfAbsent(Thread.currentThread(), thread -> new Stores()).read(plan);
        } catch (IOException | ReflectiveOperationException error) {
            throw new FrontendException(error.getMessage(), error);
        }
    }

    private static synchronized void abandonAll() {
        for (Stores stores : BY_THREAD.values()) {
            try {
                stores.abandon();
            } catch (IOException error) {
                error.printStackTrace();
            }
        }
    }

    private static synchronized Object notified(Object listener, Method event, Object[] arguments)
            throws IOException, ReflectiveOperationException {
        Stores stores = BY_THREAD.get(Thread.currentThread());
        if (stores != null && event.getName().equals("launchStartedNotification")) {
            stores.isRunning = true;
        } else if (stores != null && event.getName().equals("launchCompletedNotification")) {
            stores.finish(PigStats.get());
        }
        return null;
    }

    private void read(OperatorPlan plan) throws IOException, ReflectiveOperationException {
        isRunning = false;
        abandon(); // ILLUSTRATE checks a plan, and never launches it
        List<Operator> operators = new ArrayList<>();
        plan.getOperators().forEachRemaining(operators::add);
        for (Operator operator : operators) {
            if (operator instanceof LOStore) {
                claim((LOStore) operator);
            }
        }
        if (!overwrite) {
            return;
        }
        for (Operator operator : operators) {
            if (operator instanceof LOLoad) {
                follow((LOLoad) operator);
            }
        }
        for (Map.Entry<LOStore, Output> each : outputs.entrySet()) {
            Output output = each.getValue();
            if (isToBeStaged(output)) {
                requireNoOverlap(output);
                output.stage();
                set(each.getKey().getFileSpec(), "fileName", "file://" + output.staged());
            }
        }
    }

    /** A second STORE into a folder that this same run stored is a mistake, which Pig reports. */
    private static boolean isToBeStaged(Output output) {
        return !(output.existed() && STORED.contains(output.folder));
    }

    private void claim(LOStore store) throws IOException {
        String location = store.getFileSpec().getFileName();
        org.apache.hadoop.fs.Path path = localPath(location);
        boolean isPigsOwn = store.isTmpStore() || location.matches(".*/temp-?\\d+/tmp-?\\d+"); // where DUMP stores
        if (path == null || path.isRoot() || isPigsOwn
                || !(store.getStoreFunc().getOutputFormat() instanceof FileOutputFormat)) {
            return;
        }
        Path folder = realPath(path.getParent()).resolve(path.getName());
        lock(folder);
        outputs.put(store, new Output(folder));
        if (REPORT_FILE != null) {
            String report = folder + "\0" + store.getFileSpec().getFuncSpec() + "\0";
            Files.write(Paths.get(REPORT_FILE), report.getBytes(UTF_8), StandardOpenOption.APPEND);
        }
    }

    /** Locks one byte of a shared file, chosen by the folder's hash. The system frees it however this JVM ends. */
    private static void lock(Path folder) throws IOException {
        if (locks == null) {
            locks = FileChannel.open(Paths.get(lockFile), StandardOpenOption.WRITE, StandardOpenOption.CREATE);
        }
        long position = UUID.nameUUIDFromBytes(folder.toString().getBytes(UTF_8)).getMostSignificantBits() >>> 2;
        if (!LOCKED.contains(folder) && locks.tryLock(position, 1, false) == null) {
            throw new IOException("Another run stores into " + folder + ". Try again when it has ended.");
        }
        LOCKED.add(folder);
    }

    /** A LOAD of what this plan stores must read the new result. Any other LOAD names an input to protect. */
    private void follow(LOLoad load) throws IOException, ReflectiveOperationException {
        String location = load.getFileSpec().getFileName();
        for (Map.Entry<LOStore, Output> each : outputs.entrySet()) {
            LOStore store = each.getKey();
            Output output = each.getValue();
            if (location.equals(store.getFileSpec().getFileName()) && isToBeStaged(output)
                    && (!output.existed() || rank(store.getSignature()) < rank(load.getSignature()))) {
                if (output.existed() && load.getDeterminedSchema() != null
                        && !LogicalSchema.equals(load.getDeterminedSchema(), store.getSchema(), false, false)) {
                    throw new IOException("The LOAD of " + output.folder + " may have taken its columns from the old "
                            + "result. Put `exec;` between the STORE and the LOAD.");
                }
                set(load.getFileSpec(), "fileName", "file://" + output.staged());
                return;
            }
        }
        for (String pattern : LoadFunc.getPathStrings(location)) {
            org.apache.hadoop.fs.Path path = localPath(pattern);
            FileStatus[] found = path == null ? null : path.getFileSystem(load.getConfiguration()).globStatus(path);
            for (FileStatus input : found == null ? new FileStatus[0] : found) {
                LOADED.add(realPath(input.getPath()));
            }
        }
    }

    /** A signature, such as `a_1-7`, ends with a number that grows as Pig reads the script. */
    private static long rank(String signature) {
        return Long.parseLong(signature.substring(signature.lastIndexOf('-') + 1));
    }

    private void requireNoOverlap(Output output) throws IOException {
        Path folder = output.folder;
        for (Path input : LOADED) {
            if (output.existed() && (input.startsWith(folder) || folder.startsWith(input))) {
                throw new IOException("--overwrite never replaces an input, and the script both loads " + input
                        + " and stores into " + folder + ". Store somewhere else.");
            }
        }
        for (Output other : outputs.values()) {
            if (other != output && other.folder.startsWith(folder)) {
                throw new IOException("--overwrite cannot replace " + folder + " while another STORE writes into "
                        + other.folder + ". Give each a folder of its own.");
            }
        }
    }

    private void finish(PigStats stats) throws IOException, ReflectiveOperationException {
        isRunning = false;
        // After a failure Pig deletes each STORE's location, so that must go on naming the staged folder.
        for (Output output : stats.isSuccessful() ? outputs.values() : new ArrayList<Output>()) {
            STORED.add(output.folder);
            if (!output.isStaged()) {
                continue;
            }
            output.replace();
            for (OutputStats result : stats.getOutputStats()) { // embedded Python reads rows through these
                if (("file://" + output.staged()).equals(result.getPOStore().getSFile().getFileName())) {
                    set(result, "location", "file://" + output.folder);
                    set(result.getPOStore().getSFile(), "fileName", "file://" + output.folder);
                }
            }
        }
        abandon();
    }

    private void abandon() throws IOException {
        for (Output output : outputs.values()) {
            output.abandon(isRunning);
        }
        outputs.clear();
    }

    /** Null for a location that is no path on this machine, such as a table's name. */
    private static org.apache.hadoop.fs.Path localPath(String location) {
        return location != null && location.matches("(?s)(file:)?/.*") ? new org.apache.hadoop.fs.Path(location) : null;
    }

    private static Path realPath(org.apache.hadoop.fs.Path path) throws IOException {
        return new File(path.toUri().getPath()).getCanonicalFile().toPath();
    }

    /** Pig 0.17 and 0.18 have no setter for FileSpec.fileName or OutputStats.location. */
    private static void set(Object owner, String name, String value) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        field.set(owner, value);
    }
}
