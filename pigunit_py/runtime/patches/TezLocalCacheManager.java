package org.apache.tez.dag.app.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.util.FSDownload;

/**
 * Takes the place of Tez 0.10's class of this name, by coming first on the class path.
 *
 * <p>In local mode, Tez links each shipped file into the working folder, unless the name is taken. When a
 * container ends, Tez deletes every such name, and so deletes the user's own jar, script or folder. This class
 * deletes only the links that it made.
 */
public class TezLocalCacheManager {
    private static final String COPIES = "pigkit-tez-";
    /** The links that we made, and how many containers use each. */
    private static final Map<Path, Integer> USERS = new HashMap<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(TezLocalCacheManager::unlinkAll));
    }

    private final Map<String, LocalResource> resources;
    private final Configuration configuration;
    private final List<Path> links = new ArrayList<>();

    public TezLocalCacheManager(Map<String, LocalResource> resources, Configuration configuration) {
        this.resources = resources;
        this.configuration = configuration;
    }

    public void localize() throws IOException {
        synchronized (USERS) {
            for (Map.Entry<String, LocalResource> resource : resources.entrySet()) {
                Path link = Paths.get(resource.getKey()).toAbsolutePath();
                if (USERS.containsKey(link) || makeLink(link, resource.getValue())) {
                    USERS.merge(link, 1, Integer::sum);
                    links.add(link);
                }
            }
        }
    }

    public void cleanup() {
        synchronized (USERS) {
            for (Path link : links) {
                if (USERS.computeIfPresent(link, (key, count) -> count > 1 ? count - 1 : null) == null) {
                    unlink(link);
                }
            }
            links.clear();
        }
    }

    private boolean makeLink(Path link, LocalResource resource) throws IOException {
        if (Files.isSymbolicLink(link) && !Files.exists(link)
                && Files.readSymbolicLink(link).toString().contains("/" + COPIES)) {
            unlink(link); // ours, from a JVM that was killed
        }
        // Jars are on the class path already, so a job without STREAM can run in a read-only folder.
        if (Files.exists(link, LinkOption.NOFOLLOW_LINKS) || !Files.isWritable(link.getParent())) {
            LogFactory.getLog(getClass()).info("Not linking " + link);
            return false;
        }
        // pigkit gives each JVM a temporary folder of its own, and removes it.
        String folder = Files.createTempDirectory(COPIES).resolve("copy").toString();
        FSDownload download = new FSDownload(FileContext.getLocalFSFileContext(),
                UserGroupInformation.getCurrentUser(), configuration, new org.apache.hadoop.fs.Path(folder), resource);
        try {
            Files.createSymbolicLink(link, Paths.get(download.call().toUri().getPath()));
        } catch (Exception error) {
            throw new IOException("Cannot put " + link.getFileName() + " in the working folder", error);
        }
        return true;
    }

    private static void unlinkAll() {
        synchronized (USERS) {
            USERS.keySet().forEach(TezLocalCacheManager::unlink);
        }
    }

    private static void unlink(Path link) {
        if (Files.isSymbolicLink(link)) {
            link.toFile().delete();
        }
    }
}
