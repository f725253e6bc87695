package org.pigkit.worker;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.pig.impl.util.UDFContext;

/** The files that a Python file asked `pigkit.data_file` for. On a cluster they go through the distributed cache. */
public final class DataFiles {
    private static Path links;

    /** By Python's key for each file, the path at which a task finds it. */
    private final Properties inTask;
    /** The launcher's path of each file that must travel, by the name that it travels under. */
    private final Properties travelling;

    public DataFiles(String pythonFile) {
        UDFContext context = UDFContext.getUDFContext();
        inTask = context.getUDFProperties(DataFiles.class, new String[] {pythonFile});
        travelling = context.getUDFProperties(DataFiles.class, new String[] {pythonFile, "travelling"});
    }

    /** Takes what a worker found while Pig plans. */
    public void keep(Map<?, ?> found) {
        for (Map.Entry<?, ?> file : found.entrySet()) {
            String path = (String) file.getValue();
            // Pig ships a file under its bare name, in a URI. Two files may share that, and it may hold a space.
            String name = String.format("pigkit-%08x-%s", path.hashCode(), new File(path).getName().replaceAll("[^\\w.]", "_"));
            inTask.put(file.getKey(), Interpreter.isLocal() ? path : name);
            if (!Interpreter.isLocal()) {
                travelling.put(name, path);
            }
        }
    }

    public List<String> toShip() {
        List<String> shipped = new ArrayList<>();
        try {
            for (String name : travelling.stringPropertyNames()) {
                shipped.add(link(name, new File(travelling.getProperty(name))));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot send a data file to the cluster: " + e, e);
        }
        return shipped;
    }

    private static synchronized String link(String name, File target) throws IOException {
        if (links == null) {
            links = Files.createTempDirectory("pigkit");
            links.toFile().deleteOnExit();
        }
        Path link = links.resolve(name);
        if (!Files.isSymbolicLink(link)) {
            Files.createSymbolicLink(link, target.toPath()).toFile().deleteOnExit();
        }
        return link.toString();
    }

    /** A fetch runs its one task on the launcher, where nothing has travelled. */
    public Map<String, String> inTask() {
        Map<String, String> paths = new HashMap<>();
        for (String key : inTask.stringPropertyNames()) {
            File shipped = new File(inTask.getProperty(key));
            paths.put(key, shipped.exists() ? shipped.getAbsolutePath() : travelling.getProperty(shipped.getPath(), shipped.getPath()));
        }
        return paths;
    }
}
