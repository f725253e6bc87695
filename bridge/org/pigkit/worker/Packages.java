package org.pigkit.worker;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.fs.FileUtil;
import org.apache.pig.impl.util.UDFContext;

/**
 * pip's packages for the workers: a zip that `--requirements` made, or on the launcher also its unpacked folder.
 *
 * <p>A property names it. An export needs none, as its zip lies beside pigkit.jar.
 */
public final class Packages {
    private static final String FOR_TASKS = "pigkit.packages", FOR_LAUNCHER = "pigkit.packages.launcher";
    private static final String EXPORTED = "packages.zip", SHIPMENT = "shipment";
    private static final Map<String, File> UNPACKED = new HashMap<>();

    private Packages() {}

    /** The folder that a worker imports them from, or null if there are none. */
    public static String folder(boolean isPlanning) throws IOException {
        Shipment sent = (Shipment) planned().get(SHIPMENT);
        File found = isPlanning ? forLauncher() : sent == null ? null : sent.find();
        return found == null ? null : (found.isDirectory() ? found : unpacked(found)).getPath();
    }

    static void send() throws IOException {
        File forTasks = forTasks(), forLauncher = forLauncher();
        if (forTasks != null) {
            if (!Interpreter.isLocal() && !forTasks.getName().endsWith(".zip")) {
                throw new IOException("on a cluster, " + FOR_TASKS + " must name a .zip, not " + forTasks);
            }
            planned().put(SHIPMENT, Shipment.ofArchive(forTasks, forLauncher));
        }
    }

    private static Properties planned() {
        return UDFContext.getUDFContext().getUDFProperties(Packages.class);
    }

    private static File forTasks() throws IOException {
        File exported = new File(PythonFile.jarOf(Packages.class).getParentFile(), EXPORTED);
        return namedBy(FOR_TASKS, exported.isFile() ? exported : null);
    }

    private static File forLauncher() throws IOException {
        File forTasks = forTasks();
        return forTasks == null ? null : namedBy(FOR_LAUNCHER, forTasks);
    }

    private static File namedBy(String property, File otherwise) throws IOException {
        String path = Interpreter.launcherSetting(property, null);
        if (path != null && !new File(path).exists()) {
            throw new FileNotFoundException("the property " + property + " names " + path + ", which does not exist");
        }
        return path == null ? otherwise : new File(path).getAbsoluteFile();
    }

    /** Python cannot import compiled modules from a zip. */
    private static synchronized File unpacked(File zip) throws IOException {
        String key = zip + " " + zip.lastModified();
        if (!UNPACKED.containsKey(key) || !UNPACKED.get(key).isDirectory()) {
            File folder = PythonFile.scratchFolder();
            try {
                FileUtil.unZip(zip, folder);
            } catch (IOException e) {
                throw new IOException("cannot unpack the packages in " + zip + ": " + e.getMessage());
            }
            UNPACKED.put(key, folder);
        }
        return UNPACKED.get(key);
    }
}
