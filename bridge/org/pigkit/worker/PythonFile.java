package org.pigkit.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.hadoop.io.IOUtils;
import org.apache.pig.impl.util.UDFContext;

/**
 * A Python file that a script names: in the working folder, or else in the library.
 *
 * <p>A cluster's tasks see none of the launcher's files. So finding a file while the plan is built also
 * puts it in the job's UDFContext, with the local modules that it imports, and a task unpacks them.
 */
public final class PythonFile {
    private static final Pattern IMPORT = Pattern.compile(
        "\\b(?:from[ \\t]+(\\.*)([\\w.]*)[ \\t]+)?import[ \\t]*(\\([^)]*\\)|[\\w.,\\t ]*)");
    private static final String SOURCES = "sources", FOLDERS = "folders", FILE = "file", UNPACKED = "pigkit.unpacked.";
    private static final String FINDER = "finder";
    private static final Long THIS_JVM = System.nanoTime();

    public final File file;
    /** Where the file's imports are found. The library comes last. */
    public final List<String> importPath = new ArrayList<>();

    /** Changes when the file does, or a local module that it imports. */
    public final int version;
    private final String name;

    private PythonFile(String name, String root, Properties found) throws IOException {
        this.name = name;
        version = found.get(SOURCES).hashCode();
        file = new File(root + found.getProperty(FILE));
        for (String folder : (String[]) found.get(FOLDERS)) {
            importPath.add(root + folder);
        }
        importPath.add(library().getPath());
    }

    public static PythonFile find(String name) throws IOException {
        UDFContext context = UDFContext.getUDFContext();
        Properties found = context.getUDFProperties(PythonFile.class, new String[] {name});
        // On Tez, isFrontend() is also true in a combiner, so check too that it was this JVM that found the file.
        if (found.isEmpty() || (context.isFrontend() && THIS_JVM.equals(found.get(FINDER)))) {
            search(name, found);
            found.put(FINDER, THIS_JVM);
        }
        @SuppressWarnings("unchecked")
        Map<String, String> sources = (Map<String, String>) found.get(SOURCES);
        return new PythonFile(name, areInPlace(sources) ? "" : unpack(sources), found);
    }

    /** The start of a question to a worker about this file. */
    public Map<String, Object> question(String about) {
        Map<String, Object> question = new TreeMap<>();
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

    private static void search(String name, Properties found) throws IOException {
        File own = new File(name).getAbsoluteFile().toPath().normalize().toFile();
        File library = library();
        File file = own.isFile() ? own : new File(library, name);
        // Text in Latin-1 holds any bytes, and compares and hashes by value.
        Map<String, String> sources = new TreeMap<>();
        String[] folders = {};
        if (own.isFile()) {
            folders = new String[] {own.getParent(), new File("").getAbsolutePath()};
            addWithImports(own, folders, sources);
        } else {
            String source = file.isFile() ? read(file) : library.isFile() ? readEntry(library, name) : null;
            if (source == null) {
                throw new FileNotFoundException(
                    "There is no file '" + name + "': looked for " + own + ", and in " + library);
            }
            sources.put(file.getPath(), source);
        }
        found.put(SOURCES, sources);
        found.put(FOLDERS, folders);
        found.put(FILE, file.getPath());
    }

    /** Reads import statements rather than running them: the file may be for Jython or for Python 3. */
    private static void addWithImports(File file, String[] folders, Map<String, String> sources) throws IOException {
        if (!file.isFile() || sources.containsKey(file.getPath())) {
            return;
        }
        String source = read(file);
        sources.put(file.getPath(), source);
        Matcher statement = IMPORT.matcher(source.replaceAll("\\\\\r?\n", " "));
        while (statement.find()) {
            List<String> roots = new ArrayList<>(Arrays.asList(folders));
            File relativeTo = file.getParentFile();
            for (int dots = statement.end(1) - statement.start(1); dots > 1 && relativeTo.getParent() != null; dots--) {
                relativeTo = relativeTo.getParentFile();
            }
            roots.add(relativeTo.getPath());
            String from = statement.group(2) == null || statement.group(2).isEmpty() ? "" : statement.group(2) + ".";
            for (String imported : ("__init__ " + statement.group(3)).split("[^\\w.]+")) {
                String module = from + imported;
                if (module.equals("__init__") || (module + ".").startsWith("pigkit.")) {
                    continue;
                }
                for (String root : roots) {
                    File path = new File(root);
                    for (String part : module.split("\\.")) {
                        path = new File(path, part);
                        addWithImports(new File(path + ".py"), folders, sources);
                        addWithImports(new File(path, "__init__.py"), folders, sources);
                    }
                }
            }
        }
    }

    private static boolean areInPlace(Map<String, String> sources) throws IOException {
        for (Map.Entry<String, String> source : sources.entrySet()) {
            File file = new File(source.getKey());
            if (!file.isFile() || !file.canRead() || !read(file).equals(source.getValue())) {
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
        Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(folder)));
        return folder;
    }

    private static void delete(File file) {
        File[] inside = file.listFiles();
        if (inside != null) {
            Arrays.stream(inside).forEach(PythonFile::delete);
        }
        file.delete();
    }

    private static String read(File file) throws IOException {
        return new String(Files.readAllBytes(file.toPath()), ISO_8859_1);
    }

    private static String readEntry(File jar, String name) throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            ZipEntry entry = zip.getEntry(name);
            if (entry == null) {
                return null;
            }
            byte[] bytes = new byte[(int) entry.getSize()];
            IOUtils.readFully(zip.getInputStream(entry), bytes, 0, bytes.length);
            return new String(bytes, ISO_8859_1);
        }
    }
}
