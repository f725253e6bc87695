package org.pigkit.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.pig.LoadFunc;
import org.apache.pig.impl.io.FileSpec;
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
import org.json.simple.JSONValue;

/** Tells ../stores/guard.py the LOADs and STOREs of each plan and how its launch goes, and does as that answers. */
public final class Stores {
    private static final String LOCAL = "(?s)(file:)?/.*"; // not, for instance, a table's name
    private static final Object LISTENER = Proxy.newProxyInstance(
            Stores.class.getClassLoader(), new Class<?>[] {PigProgressNotificationListener.class}, Stores::notified);
    /** The STORE's own location for each that the guard has put in its place. */
    private static final Map<Object, String> ORIGINALS = new HashMap<>();
    private static Process guard;
    private static BufferedReader answers;
    private static String settings; // null between scripts
    private static boolean hasBegun;

    /** Starts to guard a script. Python starts while Pig parses it. */
    public static synchronized void begin(String newSettings) throws Exception {
        if (guard == null || !guard.isAlive()) {
            String jar = Stores.class.getProtectionDomain().getCodeSource().getLocation().toURI().getPath();
            guard = new ProcessBuilder(System.getProperty("pigkit.own.python"), "-ISB", jar + "/guard")
                    .redirectError(ProcessBuilder.Redirect.INHERIT).start();
            answers = new BufferedReader(new InputStreamReader(guard.getInputStream(), UTF_8));
            Runtime.getRuntime().addShutdownHook(new Thread(Stores::end));
        }
        settings = newSettings;
    }

    /** Removes the script's unfinished output, and frees its locks. */
    public static synchronized void end() {
        try {
            if (hasBegun) {
                ask("end");
            }
        } catch (IOException error) {
            System.err.println(error.getMessage());
        }
        settings = null;
        hasBegun = false;
    }

    public static synchronized void prepare(OperatorPlan plan) throws FrontendException {
        if (settings == null) {
            return;
        }
        if (ScriptState.get().getAllListeners().stream().noneMatch(each -> each == LISTENER)) {
            ScriptState.get().registerListener((PigProgressNotificationListener) LISTENER);
        }
        try {
            if (!hasBegun) {
                ask("begin", settings);
                hasBegun = true;
            }
            redirect(plan);
        } catch (IOException | ReflectiveOperationException error) {
            throw new FrontendException(error.getMessage(), error);
        }
    }

    private static void redirect(OperatorPlan plan) throws IOException, ReflectiveOperationException {
        List<Object> stores = new ArrayList<>(), loads = new ArrayList<>();
        List<FileSpec> outputs = new ArrayList<>();
        for (Operator operator : (Iterable<Operator>) plan::getOperators) {
            if (operator instanceof LOLoad) {
                LOLoad load = (LOLoad) operator;
                loads.add(access(load.getFileSpec(), matches(load), load.getSignature(), load.getDeterminedSchema()));
            } else if (operator instanceof LOStore && isLocalFolder((LOStore) operator)) {
                LOStore store = (LOStore) operator;
                List<String> folder = Arrays.asList(new Path(store.getFileSpec().getFileName()).toUri().getPath());
                stores.add(access(store.getFileSpec(), folder, store.getSignature(), store.getSchema()));
                outputs.add(store.getFileSpec());
            }
        }
        Map<?, ?> targets = (Map<?, ?>) ask("prepare", Thread.currentThread().getId(), stores, loads);
        for (FileSpec output : outputs) {
            Object target = targets.get(output.getFileName());
            if (target != null) {
                ORIGINALS.put(target, output.getFileName());
                set(output, "fileName", target);
            }
        }
    }

    private static boolean isLocalFolder(LOStore store) throws IOException {
        String location = store.getFileSpec().getFileName();
        return !store.isTmpStore() && location.matches(LOCAL) && !new Path(location).isRoot()
                && store.getStoreFunc().getOutputFormat() instanceof FileOutputFormat;
    }

    private static List<String> matches(LOLoad load) throws IOException {
        List<String> paths = new ArrayList<>();
        for (String pattern : LoadFunc.getPathStrings(load.getFileSpec().getFileName())) {
            Path path = pattern.matches(LOCAL) ? new Path(pattern) : null;
            FileStatus[] found = path == null ? null : path.getFileSystem(load.getConfiguration()).globStatus(path);
            for (FileStatus each : found == null ? new FileStatus[0] : found) {
                paths.add(each.getPath().toUri().getPath());
            }
        }
        return paths;
    }

    /** A signature, such as `a_1-7`, ends with a number that grows as Pig reads the script. */
    private static Object access(FileSpec file, List<String> paths, String signature, LogicalSchema schema) {
        Map<String, Object> access = new HashMap<>();
        access.put("location", file.getFileName());
        access.put("paths", paths);
        access.put("function", String.valueOf(file.getFuncSpec()));
        access.put("order", Long.valueOf(signature.substring(signature.lastIndexOf('-') + 1)));
        access.put("schema", schema == null ? null : schema.toString(false));
        return access;
    }

    private static synchronized Object notified(Object listener, Method event, Object[] arguments) throws Exception {
        if (hasBegun && event.getName().equals("launchStartedNotification")) {
            ask("started", Thread.currentThread().getId());
        } else if (hasBegun && event.getName().equals("launchCompletedNotification")) {
            PigStats stats = PigStats.get();
            ask("finished", Thread.currentThread().getId(), stats.isSuccessful());
            // Embedded Python reads rows through these. After a failure Pig deletes them, so then they must stay.
            for (OutputStats result : stats.isSuccessful() ? stats.getOutputStats() : new ArrayList<OutputStats>()) {
                String original = ORIGINALS.get(result.getPOStore().getSFile().getFileName());
                if (original != null) {
                    set(result, "location", original);
                    set(result.getPOStore().getSFile(), "fileName", original);
                }
            }
        }
        return null;
    }

    private static Object ask(Object... call) throws IOException {
        guard.getOutputStream().write((JSONValue.toJSONString(Arrays.asList(call)) + "\n").getBytes(UTF_8));
        guard.getOutputStream().flush();
        Map<?, ?> answer = (Map<?, ?>) JSONValue.parse(String.valueOf(answers.readLine()));
        if (answer == null || answer.containsKey("error")) {
            throw new IOException(answer == null ? "The process that guards STOREs has ended." : "" + answer.get("error"));
        }
        return answer.get("value");
    }

    /** Pig 0.17 and 0.18 have no setter for FileSpec.fileName or OutputStats.location. */
    private static void set(Object owner, String name, Object value) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        field.set(owner, value);
    }
}
