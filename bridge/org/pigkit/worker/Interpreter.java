package org.pigkit.worker;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.tools.pigstats.ScriptState;

/** Chooses the Python 3 for a worker, and starts it. */
public final class Interpreter {
    private static final String PYTHON = "pigkit.python";
    private static final String LAUNCHER_PYTHON = "pigkit.python.launcher";
    /** The engine sets this, as it starts many short-lived workers. */
    private static final boolean FORKS = Boolean.getBoolean("pigkit.python.forks");
    private static final Map<List<String>, Process> FORK_SERVERS = new HashMap<>();
    // Written so that any Python, however old, can parse it. Without .pyc files, each start takes twice as long.
    private static final String BOOT = "import sys; sys.path[:] = sys.argv[1:2] + [p for p in sys.path if p];"
        + " sys.version_info < (3, 9) and"
        + " sys.exit('pigkit needs Python 3.9 or newer, not ' + sys.version.split()[0]);"
        + " sys.dont_write_bytecode = False; from pigkit.worker.main import main; ";
    private static final String SERVE = "from pigkit.worker.forking import serve; serve(); ";

    private Interpreter() {}

    /** The Python for the launcher while it plans, or else for a task. */
    public static String command(boolean isPlanning, Configuration conf) {
        String python = conf.get(PYTHON, System.getProperty(PYTHON, "python3"));
        return isPlanning ? conf.get(LAUNCHER_PYTHON, python) : python;
    }

    /** The same for a function, which Pig hands no Configuration. */
    public static String command(boolean isPlanning) {
        UDFContext context = UDFContext.getUDFContext();
        if (!isPlanning && context.getJobConf() != null) {
            return command(false, context.getJobConf());
        }
        return launcherSetting(LAUNCHER_PYTHON, launcherSetting(PYTHON, "python3"));
    }

    /** One of Pig's properties, as the launcher has it. */
    public static String launcherSetting(String name, String otherwise) {
        Properties settings = UDFContext.getUDFContext().getClientSystemProps();
        String ofJava = System.getProperty(name, otherwise);
        return settings == null ? ofJava : settings.getProperty(name, ofJava);
    }

    /** On the launcher: whether the tasks will run in this JVM. */
    public static boolean isLocal() {
        ScriptState script = ScriptState.get();
        return script != null && script.getPigContext() != null && script.getPigContext().getExecType().isLocal();
    }

    static Process start(String python, String library) throws IOException {
        if (FORKS) {
            List<String> key = Arrays.asList(python, library);
            synchronized (FORK_SERVERS) {
                if (!FORK_SERVERS.containsKey(key)) {
                    FORK_SERVERS.put(key, command(python, SERVE, library).redirectErrorStream(true).start());
                }
                try {
                    return new Forked(FORK_SERVERS.get(key));
                } catch (IOException serverHasEnded) { // if Python cannot run at all, a plain start says why
                    FORK_SERVERS.remove(key).destroyForcibly();
                }
            }
        }
        return command(python, "", library).start();
    }

    private static ProcessBuilder command(String python, String first, String library) {
        ProcessBuilder builder = new ProcessBuilder(python, "-X", "utf8", "-c", BOOT + first + "main()", library);
        // With a seed of its own, each task would order a set of texts differently.
        builder.environment().put("PYTHONHASHSEED", "0");
        return builder;
    }
}
