package org.pigkit.streams;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Lists and opens what lies at a LOAD's location. FileInputFormat would run `ls` for each local file's permissions. */
final class InputFiles {
    private static final Pattern GLOB = Pattern.compile("[*?\\[{]");

    private InputFiles() {}

    /** The files that a pattern matches, at any depth and in order of name. Null if nothing matches. */
    static List<FileStatus> matching(Path pattern, Configuration conf, boolean entersDotFolders) throws IOException {
        FileSystem files = pattern.getFileSystem(conf);
        FileStatus[] matches = files.globStatus(pattern);
        if (matches == null || matches.length == 0) {
            return null;
        }
        boolean isNamed = matches.length == 1 && matches[0].getPath().getName().equals(pattern.getName());
        Arrays.sort(matches);
        List<FileStatus> found = new ArrayList<>();
        for (FileStatus match : matches) {
            if (isNamed || !isHidden(match, entersDotFolders)) {
                collect(files, match, entersDotFolders, found);
            }
        }
        return found;
    }

    private static void collect(FileSystem files, FileStatus entry, boolean entersDotFolders, List<FileStatus> found)
            throws IOException {
        if (!entry.isDirectory()) {
            found.add(entry);
            return;
        }
        FileStatus[] children = files.listStatus(entry.getPath());
        Arrays.sort(children);
        for (FileStatus child : children) {
            if (!isHidden(child, entersDotFolders)) {
                collect(files, child, entersDotFolders, found);
            }
        }
    }

    private static boolean isHidden(FileStatus entry, boolean entersDotFolders) {
        String name = entry.getPath().getName();
        return name.startsWith("_") || (name.startsWith(".") && !(entersDotFolders && entry.isDirectory()));
    }

    /**
     * The names of the folders that may be partitions: those that a glob matches, and those with `=` in their
     * names directly under the location or each other. pigkit/streams/folders.py says what they mean.
     */
    static List<String> partitionFolders(List<Path> patterns, Configuration conf) throws IOException {
        Set<String> names = new LinkedHashSet<>();
        int depth = fixedDepth(patterns);
        for (Path pattern : patterns) {
            FileSystem files = pattern.getFileSystem(conf);
            FileStatus[] matches = files.globStatus(pattern);
            for (FileStatus match : matches == null ? new FileStatus[0] : matches) {
                Path folder = match.isFile() ? match.getPath().getParent() : match.getPath();
                segments(folder).stream().skip(depth).forEach(names::add);
                if (match.isDirectory()) {
                    descend(files, folder, names);
                }
            }
        }
        return new ArrayList<>(names);
    }

    private static void descend(FileSystem files, Path folder, Set<String> names) throws IOException {
        for (FileStatus child : files.listStatus(folder)) {
            if (child.isDirectory() && child.getPath().getName().contains("=") && !isHidden(child, false)) {
                names.add(child.getPath().getName());
                descend(files, child.getPath(), names);
            }
        }
    }

    /** How many leading folders all the patterns share, with no glob among them. */
    private static int fixedDepth(List<Path> patterns) {
        List<String> shared = segments(patterns.get(0));
        for (Path pattern : patterns) {
            List<String> folders = segments(pattern);
            int depth = 0;
            while (depth < Math.min(shared.size(), folders.size()) && shared.get(depth).equals(folders.get(depth))
                    && !isGlob(folders.get(depth))) {
                depth++;
            }
            shared = shared.subList(0, depth);
        }
        return shared.size();
    }

    static FSDataInputStream open(Path file, Configuration conf) throws IOException {
        FileSystem files = file.getFileSystem(conf);
        if (files instanceof ChecksumFileSystem && file.getName().contains(":")) {
            files = ((ChecksumFileSystem) files).getRawFileSystem();  // it cannot name such a file's .crc
        }
        return files.open(file);
    }

    /** The file's name as loaders and their messages show it: a local file has no scheme. */
    static String nameOf(Path file) {
        return "file".equals(file.toUri().getScheme()) ? file.toUri().getPath() : file.toString();
    }

    /** Whether the file's text starts with `start`, after any BOM and white space. */
    static boolean startsWith(Path file, String start, Configuration conf) throws IOException {
        try (Reader text = new InputStreamReader(open(file, conf), StandardCharsets.UTF_8)) {
            int next = text.read();
            while (next == '\uFEFF' || Character.isWhitespace(next)) {
                next = text.read();
            }
            int matched = 0;
            for (; matched < start.length() && next == start.charAt(matched); next = text.read()) {
                matched++;
            }
            return matched == start.length();
        }
    }

    static boolean isGlob(String path) {
        return GLOB.matcher(path).find();
    }

    static List<String> segments(Path path) {
        return Arrays.asList(path.toUri().getPath().split("/"));
    }
}
