package org.pigkit.worker;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.pig.backend.hadoop.datastorage.ConfigurationUtil;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.io.FileLocalizer;
import org.apache.pig.tools.pigstats.ScriptState;

/**
 * A file of the launcher's that reaches the tasks through Hadoop's distributed cache.
 *
 * <p>It is named in the properties of the whole script, which MapReduce and Tez both heed. Pig's own getShipFiles
 * unpacks no archive, uploads again for each job, and is not asked of the right side of a merge join.
 */
final class Shipment implements Serializable {
    private static final long serialVersionUID = 1;
    /** Hadoop's two names for the list of files, or of archives. Pig keeps both. */
    private static final String NEW_LIST = "mapreduce.job.cache.", OLD_LIST = "mapred.cache.";
    private static final Map<String, Path> UPLOADED = new HashMap<>();

    private final File onLauncher;
    /** The link that YARN makes in a task's folder, or null if nothing was sent. */
    private final String link;

    private Shipment(File onLauncher, String link) {
        this.onLauncher = onLauncher;
        this.link = link;
    }

    static Shipment ofFile(File file) throws IOException {
        return new Shipment(file, send(file, "files"));
    }

    /** Each node unpacks the archive once, so a task finds a folder. Code on the launcher gets `onLauncher`. */
    static Shipment ofArchive(File archive, File onLauncher) throws IOException {
        return new Shipment(onLauncher, send(archive, "archives"));
    }

    /** Local jobs and fetches run on the launcher, where there is no link. */
    File find() {
        return link != null && new File(link).exists() ? new File(link).getAbsoluteFile() : onLauncher;
    }

    private static synchronized String send(File file, String list) throws IOException {
        // Pig plans again after a job, when the script may have removed the file.
        if (ScriptState.get() == null || Interpreter.isLocal() || !file.exists()) {
            return null;
        }
        PigContext pig = ScriptState.get().getPigContext();
        // Two files may share a name, a script may rewrite one between its jobs, and a URI takes no space.
        String ofPath = String.format("pigkit-%08x-", file.getPath().hashCode());
        String link = String.format("%s%08x-%s", ofPath, Objects.hash(file.length(), file.lastModified()),
            file.getName().replaceAll("[^\\w.]", "_"));
        if (!UPLOADED.containsKey(link)) {
            UPLOADED.put(link, upload(file, link, pig));
        }
        List<String> entries = new ArrayList<>();
        String listed = pig.getProperties().getProperty(NEW_LIST + list, pig.getProperties().getProperty(OLD_LIST + list, ""));
        for (String entry : listed.split(",")) {
            if (!entry.isEmpty() && !entry.contains("#" + ofPath)) {
                entries.add(entry);
            }
        }
        entries.add(UPLOADED.get(link).toUri() + "#" + link);
        pig.getProperties().setProperty(NEW_LIST + list, String.join(",", entries));
        pig.getProperties().setProperty(OLD_LIST + list, String.join(",", entries));
        return link;
    }

    /** Uploads into the folder that Pig keeps for such files, and deletes as it exits. */
    private static Path upload(File file, String name, PigContext pig) throws IOException {
        Configuration conf = ConfigurationUtil.toConfiguration(pig.getProperties());
        Path copy = new Path(FileLocalizer.getTemporaryResourcePath(pig), name);
        FileSystem cluster = copy.getFileSystem(conf);
        try (OutputStream out = cluster.create(copy, (short) conf.getInt("mapreduce.client.submit.file.replication", 3))) {
            Files.copy(file.toPath(), out);
        } catch (IOException e) {
            throw new IOException("cannot send " + file + " to the cluster: " + e, e);
        }
        return cluster.makeQualified(copy);
    }
}
