package org.pigkit.engine;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The file system that a script under test sees: the local disk through an {@link Overlay}, and an empty folder
 * for each other scheme, such as hdfs. Hadoop makes file systems by class name, so this must be Java.
 */
public class ScratchFileSystem extends RawLocalFileSystem {
    /** The running test's overlay. */
    public static volatile Overlay overlay;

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
        return overlay.locate(named(path));
    }

    /**
     * Hides a leftover of a real run from a STORE. Only the stack tells that a STORE is asking: Pig checks its
     * location while it builds the plan, and offers no hook before that.
     */
    @Override
    public boolean exists(Path path) throws IOException {
        if (!super.exists(path)) {
            return false;
        }
        if (overlay.isFromUser(named(path)) && isCheckingOutput() && overlay.isLeftover(named(path))) {
            deleteTree(writable(path, false));
            return false;
        }
        return true;
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        overlay.markUsed(named(path));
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
        List<FileStatus> children = new ArrayList<>();
        for (String name : new TreeSet<>(overlay.names(named(path)))) {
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
        return new FileOutputStream(writable(path, append), append);
    }

    @Override
    protected boolean mkOneDirWithMode(Path path, File unused, FsPermission mode) throws IOException {
        return !pathToFile(path).exists() && writable(path, false).mkdir();
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        if (!exists(path)) {
            return false;
        }
        if (!recursive && pathToFile(path).isDirectory() && listStatus(path).length > 0) {
            throw new IOException("Directory " + path + " is not empty");
        }
        deleteTree(writable(path, false));
        return true;
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        if (!overlay.isFromUser(named(from)) && !overlay.isFromUser(named(to))) {
            return super.rename(from, to);
        }
        return FileUtil.copy(this, from, this, to, true, getConf());
    }

    @Override
    public boolean truncate(Path path, long length) throws IOException {
        writable(path, true);
        return super.truncate(path, length);
    }

    @Override
    public void setTimes(Path path, long modified, long accessed) throws IOException {
        if (!pathToFile(path).isDirectory()) {
            writable(path, true);
            super.setTimes(path, modified, accessed);
        }
    }

    /** Hadoop's version starts a chmod process for each call. */
    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
        if (!pathToFile(path).isDirectory()) {
            String bits = permission.getUserAction().SYMBOL + permission.getGroupAction().SYMBOL
                    + permission.getOtherAction().SYMBOL;
            Files.setPosixFilePermissions(writable(path, true).toPath(), PosixFilePermissions.fromString(bits));
        }
    }

    @Override
    public void setOwner(Path path, String user, String group) {
        // A cluster's users and groups do not exist here.
    }

    private File writable(Path path, boolean keepContent) throws IOException {
        return overlay.writable(named(path), keepContent);
    }

    /** The absolute path as the script names it, or its stand-in if it has another scheme. */
    private File named(Path path) {
        File file = super.pathToFile(path);
        return uri == null ? file : new File(overlay.rootOf(uri.getScheme() + "_" + uri.getAuthority()), file.getPath());
    }

    /** Hadoop's version tries several times to delete each folder before it has emptied it. */
    private static void deleteTree(File file) throws IOException {
        if (Files.isDirectory(file.toPath(), LinkOption.NOFOLLOW_LINKS)) {
            for (File child : FileUtil.listFiles(file)) {
                deleteTree(child);
            }
        }
        Files.deleteIfExists(file.toPath());
    }

    private static boolean isCheckingOutput() {
        return Arrays.stream(new Throwable().getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("checkOutputSpecs"));
    }
}
