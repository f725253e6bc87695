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
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;

/** Lists and opens what lies at a LOAD's location. FileInputFormat would run `ls` for each local file's permissions. */
final class InputFiles {
    private static final Pattern GLOB = Pattern.compile("[*?\\[{]");
    private static final Pattern PACKED = Pattern.compile("(?i)\\.(tar|tgz|gz|bz2|deflate)$");

    private InputFiles() {}

    /** The files that a pattern matches, at any depth and in order of name. */
    static List<FileStatus> matching(Path pattern, Configuration conf, boolean entersDotFolders) throws IOException {
        List<FileStatus> found = new ArrayList<>();
        for (FileStatus match : glob(pattern, conf)) {
            if (match.getPath().getName().equals(pattern.getName()) || !isHidden(match, entersDotFolders)) {
                collect(pattern.getFileSystem(conf), match, entersDotFolders, found);
            }
        }
        return found;
    }

    /** All the files, unsplit, for a loader that infers its schema. Its worker ends when it has seen enough. */
    static CombineFileSplit whole(List<Path> patterns, Configuration conf, boolean entersDotFolders) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path pattern : patterns) {
            matching(pattern, conf, entersDotFolders).forEach(file -> files.add(file.getPath()));
        }
        return new CombineFileSplit(files.toArray(new Path[0]), files.stream().mapToLong(file -> Long.MAX_VALUE).toArray());
    }

    static FileStatus[] glob(Path pattern, Configuration conf) throws IOException {
        FileStatus[] matches = pattern.getFileSystem(conf).globStatus(pattern);
        return matches == null ? new FileStatus[0] : sorted(matches);
    }

    private static FileStatus[] sorted(FileStatus[] entries) {
        Arrays.sort(entries);
        return entries;
    }

    private static void collect(FileSystem files, FileStatus entry, boolean entersDotFolders, List<FileStatus> found)
            throws IOException {
        if (!entry.isDirectory()) {
            found.add(entry);
            return;
        }
        for (FileStatus child : sorted(files.listStatus(entry.getPath()))) {
            if (!isHidden(child, entersDotFolders)) {
                collect(files, child, entersDotFolders, found);
            }
        }
    }

    /** As `is_hidden` in pigkit/streams/inputs.py. */
    private static boolean isHidden(FileStatus entry, boolean entersDotFolders) {
        String name = entry.getPath().getName();
        boolean dotHides = !(entersDotFolders && entry.isDirectory());
        boolean isLzoIndex = name.endsWith(".lzo.index") || name.endsWith(".lzo.index.tmp");
        return !isPartition(entry) && (isLzoIndex || name.startsWith("_") || (name.startsWith(".") && dotHides));
    }

    private static boolean isPartition(FileStatus entry) {
        return entry.isDirectory() && entry.getPath().getName().contains("=");
    }

    /**
     * The folders that the patterns match, or that hold a file which they match, and the `name=value` folders
     * directly under those or each other. pigkit/streams/folders.py says what they mean.
     */
    static Set<String> partitionFolders(List<Path> patterns, Configuration conf) throws IOException {
        Set<String> found = new LinkedHashSet<>();
        for (Path pattern : patterns) {
            for (FileStatus match : glob(pattern, conf)) {
                if (match.isDirectory()) {
                    descend(pattern.getFileSystem(conf), match.getPath(), found);
                } else {
                    found.add(match.getPath().getParent().toUri().getPath());
                }
            }
        }
        return found;
    }

    private static void descend(FileSystem files, Path folder, Set<String> found) throws IOException {
        found.add(folder.toUri().getPath());
        for (FileStatus child : sorted(files.listStatus(folder))) {
            if (isPartition(child)) {
                descend(files, child.getPath(), found);
            }
        }
    }

    /** The `name=value` parts of a folder's path, which decide its partition columns. */
    static String partitionOf(String folder) {
        return Arrays.stream(folder.split("/")).filter(name -> name.contains("=")).collect(Collectors.joining("/"));
    }

    /** Whether the worker unpacks the file itself, in pigkit/streams/inputs.py. */
    static boolean isPacked(Path file) {
        return PACKED.matcher(file.getName()).find();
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
}
