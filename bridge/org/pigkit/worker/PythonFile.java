package org.pigkit.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.hadoop.fs.FileUtil;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.UDFContext;

/**
 * A Python file that a script names: in the working folder, or else in the library.
 *
 * <p>A cluster's tasks see none of the launcher's files. So finding a file while the plan is built also
 * puts it in the job's UDFContext. Python says which local modules must join it there, and a task unpacks them.
 */
public final class PythonFile {
    private static final String LOCATION = "location", UNPACKED = "pigkit.unpacked.";
    private static final long THIS_JVM = System.nanoTime();
    /** On the launcher, each file as it was last read. Pig empties the UDFContext whenever it parses again. */
    private static final Map<File, Location> KNOWN = new HashMap<>();

    private static final class Location implements Serializable {
        private static final long serialVersionUID = 1;
        final long finder = THIS_JVM;
        final int version = System.identityHashCode(this);
        /** The file and its imports, by path. Text in Latin-1 holds any bytes, and compares and hashes by value. */
        final Map<String, String> sources = new ConcurrentSkipListMap<>();
        String path;
        String[] folders = {};
        boolean hasImports;
    }

    public final File file;
    /** Where the file's imports are found. The library comes last. */
    public final List<String> importPath = new ArrayList<>();

    /** Changes when the file does, or a local module that it imports. */
    public final int version;
    private final String name;
    private final Location location;

    private PythonFile(String name, Location location) throws IOException {
        this.name = name;
        this.location = location;
        String root = areInPlace(location.sources) ? "" : unpack(location.sources);
        version = location.folders.length == 0 ? 0 : location.version;
        file = new File(root + location.path);
        for (String folder : location.folders) {
            importPath.add(root + folder);
        }
        importPath.add(library().getPath());
    }

    public static PythonFile find(String name) throws IOException {
        UDFContext context = UDFContext.getUDFContext();
        Properties kept = context.getUDFProperties(PythonFile.class, new String[] {name});
        Location location = (Location) kept.get(LOCATION);
        // On Tez, isFrontend() is also true in a combiner, so check too that it was this JVM that found the file.
        if (location == null || (context.isFrontend() && location.finder == THIS_JVM)) {
            kept.put(LOCATION, location = search(name));
        }
        return new PythonFile(name, location);
    }

    /** Sends the tasks pip's packages, and the imports and data files that a worker found while Pig plans. */
    public void ship(Map<?, ?> reply) throws IOException {
        shipImports(((Tuple) reply.get("imports")).getAll());
        for (Map.Entry<?, ?> each : ((Map<?, ?>) reply.get("data_files")).entrySet()) {
            shipments().put(each.getKey(), Shipment.ofFile(new File((String) each.getValue())));
        }
        Packages.send();
    }

    public void shipImports(List<?> paths) throws IOException {
        // A file that runs from an unpacked copy has travelled already.
        for (Object path : file.getPath().equals(location.path) ? paths : Collections.emptyList()) {
            location.sources.put(path.toString(), read(Paths.get(path.toString())));
        }
        location.hasImports = true;
    }

    /** Whether Python has yet to say what a user's file imports. */
    public boolean lacksImports() {
        return location.folders.length > 0 && !location.hasImports;
    }

    /** In a task: the path of each file that `pigkit.data_file` was asked for, by Python's key for it. */
    public Map<Object, String> dataFiles() {
        Map<Object, String> paths = new HashMap<>();
        shipments().forEach((key, shipment) -> paths.put(key, ((Shipment) shipment).find().getPath()));
        return paths;
    }

    private Properties shipments() {
        return UDFContext.getUDFContext().getUDFProperties(Shipment.class, new String[] {name});
    }

    /** The start of a question to a worker about this file. */
    public Map<String, Object> question(String about) {
        Map<String, Object> question = new HashMap<>();
        question.put("about", about);
        question.put("name", name);
        question.put("path", file.getAbsolutePath());
        question.put("folders", importPath);
        return question;
    }

    /** The exported folder, or pigkit.jar itself where it lies alone. */
    public static File library() throws IOException {
        File jar = jarOf(PythonFile.class);
        return new File(jar.getParentFile(), "pigkit/__init__.py").isFile() ? jar.getParentFile() : jar;
    }

    public static File jarOf(Class<?> member) throws IOException {
        try {
            return new File(member.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    private static synchronized Location search(String name) throws IOException {
        File own = Paths.get(name).toAbsolutePath().normalize().toFile(), library = library();
        Location location = KNOWN.get(own);
        if (location != null && areInPlace(location.sources)) {
            return location;
        }
        location = new Location();
        location.path = (own.isFile() ? own : new File(library, name)).getPath();
        try (FileSystem jar = own.isFile() || library.isDirectory() ? null : FileSystems.newFileSystem(library.toPath(), (ClassLoader) null)) {
            Path source = jar == null ? Paths.get(location.path) : jar.getPath(name);
            if (!Files.isRegularFile(source)) {
                throw new FileNotFoundException("There is no file '" + name + "': looked for " + own + ", and in " + library);
            }
            location.sources.put(location.path, read(source));
        }
        if (own.isFile()) {
            location.folders = new String[] {own.getParent(), new File("").getAbsolutePath()};
            KNOWN.put(own, location);
        }
        return location;
    }

    private static boolean areInPlace(Map<String, String> sources) throws IOException {
        for (Map.Entry<String, String> source : sources.entrySet()) {
            File file = new File(source.getKey());
            if (!file.isFile() || !file.canRead() || !read(file.toPath()).equals(source.getValue())) {
                return false;
            }
        }
        return true;
    }

    /** A scratch folder that holds each source under its whole path. */
    private static synchronized String unpack(Map<String, String> sources) throws IOException {
        String key = UNPACKED + sources.hashCode();
        String root = System.getProperty(key);
        if (root == null || !new File(root).isDirectory()) {
            root = scratchFolder().getPath();
            for (Map.Entry<String, String> source : sources.entrySet()) {
                File file = new File(root + source.getKey());
                Files.createDirectories(file.getParentFile().toPath());
                Files.write(file.toPath(), source.getValue().getBytes(ISO_8859_1));
            }
            System.setProperty(key, root);
        }
        return root;
    }

    /**
     * A new folder that is deleted when the JVM exits. YARN keeps a task's temporary files in the task's own folder.
     */
    static File scratchFolder() throws IOException {
        File folder = Files.createTempDirectory("pigkit").toFile();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtil.fullyDelete(folder)));
        return folder;
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), ISO_8859_1);
    }
}
