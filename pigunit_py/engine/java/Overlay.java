package org.pigkit.engine;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.FileUtil;

/**
 * Decides where one test's paths lie on disk, so that its changes stay inside the scratch folder.
 *
 * <p>The working folder starts as links to the user's files. A change there replaces the links on its way with
 * real folders and files, so functions and commands see what Pig sees. Any other path is read from the disk until
 * it is first changed. From then on it lives under the shadow folder, where only Hadoop's file system finds it.
 */
public class Overlay {
    private final File scratch;
    private final File working;
    private final File shadow;
    private final Map<File, File> originByEntry = new HashMap<>();
    private final Map<File, File> entryByOrigin = new HashMap<>();
    private final Set<File> shadowed = ConcurrentHashMap.newKeySet();
    private final Set<File> used = ConcurrentHashMap.newKeySet();

    /**
     * @param working the top of the working folder's chain of parents; like shadow, it lies inside scratch
     * @param links pairs of a path in the working folder and the user's path that it stands for, nearest first.
     *     A pair also applies to what lies below it, unless that has a pair of its own
     * @param own the test's own folders
     */
    public Overlay(String scratch, String working, String shadow, List<List<String>> links, List<String> own) {
        this.scratch = new File(scratch);
        this.working = new File(working);
        this.shadow = new File(shadow);
        for (List<String> link : links) {
            originByEntry.put(new File(link.get(0)), new File(link.get(1)));
            entryByOrigin.putIfAbsent(new File(link.get(1)), new File(link.get(0)));
        }
        own.forEach(folder -> used.add(new File(folder)));
    }

    /** The folder that stands in for another file system, such as HDFS. */
    File rootOf(String fileSystem) {
        File root = new File(shadow, fileSystem);
        root.mkdirs();
        return root;
    }

    /** The file to read in place of `named`. */
    File locate(File named) {
        File file = named.getPath().contains("/.") ? named.toPath().normalize().toFile() : named;
        if (isInside(file, scratch)) { // most paths are, and looking for links in each is slow
            return file;
        }
        File real = canonical(file);
        if (isInside(real, scratch)) {
            return real;
        }
        if (isShadowed(real)) {
            return shadowOf(real);
        }
        File entry = translate(real, entryByOrigin);
        return entry == null ? real : entry;
    }

    /** The file to change in place of `named`. It starts as a copy if `keepContent`. */
    synchronized File writable(File named, boolean keepContent) throws IOException {
        File file = locate(named);
        markUsed(named);
        File original = file;
        if (isInside(file, working)) {
            replaceLinkedFolders(file.getParentFile());
            if (Files.isSymbolicLink(file.toPath())) {
                original = canonical(file);
                Files.delete(file.toPath());
            }
        } else if (!isInside(file, scratch)) {
            file = shadowOf(original);
            file.getParentFile().mkdirs();
            shadowed.add(original);
        }
        if (keepContent && !original.equals(file) && original.isFile()) {
            FileUtils.copyFile(original, file);
        }
        if (!isInside(named, scratch) && named.exists()) { // other programs must not read its old content
            FileUtils.write(new File(scratch, "changed"), named + "\0", "UTF-8", true);
        }
        return file;
    }

    /** Whether `named` is, or lies below, one of the user's files or a link that a command made. */
    boolean isFromUser(File named) {
        File file = locate(named);
        File origin = origin(file);
        return !isInside(file, scratch) || (origin != null && (origin.exists() || !canonical(file).equals(file)));
    }

    /** The names in a folder, some of which the script may have removed. */
    List<String> names(File named) throws IOException {
        File folder = locate(named);
        List<String> names = new ArrayList<>(Arrays.asList(FileUtil.list(folder)));
        if (!isInside(folder, scratch) && shadowOf(folder).isDirectory()) {
            names.addAll(Arrays.asList(FileUtil.list(shadowOf(folder))));
        }
        return names;
    }

    /** Notes that the script has read or changed `named`, so that {@link #isLeftover} is false for it. */
    void markUsed(File named) {
        File origin = origin(locate(named));
        if (origin != null) {
            used.add(origin);
        }
    }

    /** Whether `named` is the result of an earlier real run, which neither the test nor the script uses. */
    boolean isLeftover(File named) {
        File origin = origin(locate(named));
        return origin != null && origin.isDirectory()
                && used.stream().noneMatch(each -> isInside(origin, each) || isInside(each, origin))
                && isResult(origin);
    }

    /** The user's file that a located file stands for, or null. */
    private File origin(File file) {
        return isInside(file, scratch) ? translate(file, originByEntry) : file;
    }

    /** Turns each link from the working folder down to `folder` into a real folder of links. */
    private void replaceLinkedFolders(File folder) throws IOException {
        if (!isInside(folder, working)) {
            return;
        }
        replaceLinkedFolders(folder.getParentFile());
        if (Files.isSymbolicLink(folder.toPath()) && folder.isDirectory()) {
            File[] entries = FileUtil.listFiles(canonical(folder));
            Files.delete(folder.toPath());
            Files.createDirectory(folder.toPath());
            for (File entry : entries) {
                Files.createSymbolicLink(new File(folder, entry.getName()).toPath(), entry.toPath());
            }
        }
    }

    /** Whether a job marked the folder as its own, or it holds only what a job writes. */
    private static boolean isResult(File folder) {
        File[] entries = folder.listFiles();
        return entries != null && (new File(folder, "_SUCCESS").exists()
                || Arrays.stream(entries).allMatch(each -> each.getName().matches("(part-|[._]).*") || isResult(each)));
    }

    /** The file, moved along with the nearest of its parents that `moves` names; null if it names none. */
    private static File translate(File file, Map<File, File> moves) {
        if (file == null || moves.containsKey(file)) {
            return moves.get(file);
        }
        File parent = translate(file.getParentFile(), moves);
        return parent == null ? null : new File(parent, file.getName());
    }

    private File shadowOf(File real) {
        return new File(shadow, "file" + real);
    }

    private boolean isShadowed(File file) {
        return file != null && (shadowed.contains(file) || isShadowed(file.getParentFile()));
    }

    private static boolean isInside(File file, File folder) {
        return (file + "/").startsWith(folder + "/");
    }

    private static File canonical(File file) {
        try {
            return file.getCanonicalFile();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
