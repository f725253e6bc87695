package org.pigkit.engine;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The file system that a script under test sees. It reads the real disk, but a path outside the scratch
 * folder is "claimed" when first changed, and from then on lives under the shadow folder. Other schemes,
 * such as hdfs, live there from the start. Hadoop makes file systems by class name, so this must be Java.
 */
public class ScratchFileSystem extends RawLocalFileSystem {
    private static final Set<File> CLAIMED = ConcurrentHashMap.newKeySet();
    /** What the test brought or the script has read, which is therefore no leftover. */
    private static final Set<File> NEEDED = ConcurrentHashMap.newKeySet();
    /** Most paths are Hadoop's own in here, and looking for links in each is slow. */
    private static final File LINKLESS = new File(System.getProperty("java.io.tmpdir"));
    private static volatile File scratch;
    private static volatile File shadow;

    private URI uri;

    /** For the scheme "file", whose class Hadoop casts to LocalFileSystem. */
    public static class Local extends LocalFileSystem {
        public Local() {
            super(new ScratchFileSystem());
            setWriteChecksum(false);
        }

        @Override
        public boolean exists(Path path) throws IOException {
            return getRawFileSystem().exists(path);
        }
    }

    /** Forgets all changes. The shadow folder lies inside the scratch folder. */
    public static void begin(String scratchFolder, String shadowFolder) {
        scratch = new File(scratchFolder);
        shadow = new File(shadowFolder);
        CLAIMED.clear();
        NEEDED.clear();
    }

    public static void need(String realPath) {
        NEEDED.add(new File(realPath));
    }

    @Override
    public void initialize(URI name, Configuration conf) throws IOException {
        super.initialize(name, conf);
        if (!"file".equals(name.getScheme())) {
            uri = new Path(name.getScheme(), name.getAuthority(), "/").toUri();
            setWorkingDirectory(new Path(uri));
        }
    }

    @Override
    public URI getUri() {
        return uri == null ? super.getUri() : uri;
    }

    @Override
    public File pathToFile(Path path) {
        File real = real(path);
        return !isInside(real, scratch) && isClaimed(real) ? shadowOf(real) : real;
    }

    /**
     * A STORE does not find what a real run left in its place. Only the caller tells that this is a STORE's
     * question: Pig asks it while it builds a plan, and offers no hook before that.
     */
    @Override
    public boolean exists(Path path) throws IOException {
        if (!super.exists(path)) {
            return false;
        }
        File real = real(path);
        boolean isLeftover = !isInside(real, scratch) && !isClaimed(real)
                && Arrays.stream(new Throwable().getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("checkOutputSpecs"))
                && NEEDED.stream().noneMatch(each -> isInside(real, each) || isInside(each, real))
                && isResult(real) && !shadowOf(real).exists();
        if (isLeftover) {
            claim(path, false);
        }
        return !isLeftover;
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        File real = real(path);
        if (!isInside(real, scratch)) {
            NEEDED.add(real);
        }
        return super.open(path, bufferSize);
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        File file = pathToFile(path);
        if (!file.exists()) {
            throw new FileNotFoundException("File " + path + " does not exist");
        }
        PosixFileAttributes found = Files.readAttributes(file.toPath(), PosixFileAttributes.class);
        FsPermission permission = FsPermission.valueOf("-" + PosixFilePermissions.toString(found.permissions()));
        String user = System.getProperty("user.name");
        return new FileStatus(found.size(), found.isDirectory(), 1, getDefaultBlockSize(path),
                found.lastModifiedTime().toMillis(), 0, permission, user, user, makeQualified(path));
    }

    @Override
    public FileStatus[] listStatus(Path path) throws IOException {
        FileStatus status = getFileStatus(path);
        if (!status.isDirectory()) {
            return new FileStatus[] {status};
        }
        Set<String> names = new TreeSet<>();
        Collections.addAll(names, FileUtil.list(pathToFile(path)));
        File added = shadowOf(real(path));
        if (added.isDirectory()) {
            Collections.addAll(names, FileUtil.list(added));
        }
        List<FileStatus> children = new ArrayList<>();
        for (String name : names) {
            Path child = new Path(path, new Path(null, null, name));
            if (pathToFile(child).exists()) {
                children.add(getFileStatus(child));
            }
        }
        return children.toArray(new FileStatus[0]);
    }

    @Override
    protected OutputStream createOutputStreamWithMode(Path path, boolean append, FsPermission mode)
            throws IOException {
        if (pathToFile(path).isDirectory()) {
            throw new FileNotFoundException(path + " (Is a directory)");
        }
        return new FileOutputStream(claim(path, append), append);
    }

    @Override
    protected boolean mkOneDirWithMode(Path path, File unclaimed, FsPermission mode) throws IOException {
        return !pathToFile(path).exists() && claim(path, false).mkdir();
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        if (!exists(path)) {
            return false;
        }
        if (!recursive && pathToFile(path).isDirectory() && listStatus(path).length > 0) {
            throw new IOException("Directory " + path + " is not empty");
        }
        return FileUtil.fullyDelete(claim(path, false));
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        if (isInside(real(from), scratch) && isInside(real(to), scratch)) {
            return super.rename(from, to);
        }
        return FileUtil.copy(this, from, this, to, true, getConf());
    }

    @Override
    public boolean truncate(Path path, long length) throws IOException {
        claim(path, true);
        return super.truncate(path, length);
    }

    @Override
    public void setTimes(Path path, long modified, long accessed) throws IOException {
        if (!pathToFile(path).isDirectory()) {
            claim(path, true);
            super.setTimes(path, modified, accessed);
        }
    }

    /** Hadoop's own starts a chmod process for each call. */
    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
        if (!pathToFile(path).isDirectory()) {
            String bits = permission.getUserAction().SYMBOL + permission.getGroupAction().SYMBOL
                    + permission.getOtherAction().SYMBOL;
            Files.setPosixFilePermissions(claim(path, true).toPath(), PosixFilePermissions.fromString(bits));
        }
    }

    @Override
    public void setOwner(Path path, String user, String group) {
        // A cluster's users and groups do not exist here.
    }

    /** The file to change in place of `path`. It starts as a copy if `keepContent`. */
    private File claim(Path path, boolean keepContent) throws IOException {
        File real = real(path);
        if (isInside(real, scratch)) {
            return real;
        }
        File copy = shadowOf(real);
        if (!isClaimed(real)) {
            copy.getParentFile().mkdirs();
            if (keepContent && real.isFile()) {
                FileUtils.copyFile(real, copy);
            }
            CLAIMED.add(real);
        }
        return copy;
    }

    /** Where the path leads on the real disk, through any links. */
    private File real(Path path) {
        String absolute = super.pathToFile(path).getPath();
        try {
            if (uri == null) {
                File file = new File(absolute);
                return isInside(file, LINKLESS) && !absolute.contains("..") ? file : file.getCanonicalFile();
            }
            File root = new File(shadow, uri.getScheme() + "_" + uri.getAuthority());
            root.mkdirs();
            return new File(root, absolute).getCanonicalFile();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** Whether a job marked the folder as its own, or it holds only what a job writes. */
    private static boolean isResult(File folder) {
        File[] entries = folder.listFiles();
        return entries != null && (new File(folder, "_SUCCESS").exists()
                || Arrays.stream(entries).allMatch(each -> each.getName().matches("(part-|[._]).*") || isResult(each)));
    }

    private static File shadowOf(File real) {
        return new File(shadow, "file" + real);
    }

    private static boolean isClaimed(File file) {
        return file != null && (CLAIMED.contains(file) || isClaimed(file.getParentFile()));
    }

    private static boolean isInside(File file, File folder) {
        return (file + "/").startsWith(folder + "/");
    }
}
