package org.pigkit.run;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The local folder of one STORE. Under --overwrite, the job writes into a hidden folder beside it, and two renames
 * then put the new result in the old one's place.
 */
final class Output {
    private static final Pattern STORED_FILE =
            Pattern.compile("(part|.*-[mr])-\\d{5}(\\.\\w+)*|_SUCCESS|\\..*\\.crc|\\.pig_\\w+");

    final Path folder;
    private final Path work; // Hadoop's LOAD passes over a name that starts with a dot
    private final Path old;
    private final Path existingParent;
    private final Object identity;
    private Path marker; // null unless the job writes into `work`

    /** The caller holds the folder's lock, so anything in `work` was left by a run that was killed. */
    Output(Path folder) throws IOException {
        this.folder = folder;
        work = folder.resolveSibling(".pigkit-" + folder.getFileName());
        old = work.resolve("old");
        removeWork();
        Path parent = folder.getParent();
        while (!Files.exists(parent)) {
            parent = parent.getParent();
        }
        existingParent = parent;
        identity = currentIdentity();
    }

    boolean existed() {
        return identity != null;
    }

    boolean isStaged() {
        return marker != null;
    }

    /** Where the job writes under --overwrite. It keeps the name, since a suffix such as .gz asks for compression. */
    Path staged() {
        return work.resolve("new").resolve(folder.getFileName());
    }

    void stage() throws IOException {
        requireStoredResult();
        Files.createDirectories(staged().getParent());
        marker = Files.createFile(work.resolve(UUID.randomUUID().toString()));
    }

    void replace() throws IOException {
        // The lock does not reach other programs, nor a pigkit with another cache.
        if (!Files.exists(marker) || !Objects.equals(identity, currentIdentity())) {
            throw new IOException("Something else stored into " + folder + " during this run, so it was not replaced.");
        }
        if (!Files.exists(staged())) {
            throw new IOException("The job wrote nothing for " + folder + ", so it was not replaced.");
        }
        requireStoredResult();
        if (existed()) {
            Files.move(folder, old, StandardCopyOption.ATOMIC_MOVE);
        }
        Files.move(staged(), folder, StandardCopyOption.ATOMIC_MOVE);
        if (existed()) {
            Files.move(old, work.resolve("replaced")); // so that a half-deleted result is never restored
        }
        removeWork();
    }

    /** Removes what an unfinished job wrote, and the parent folders that were made for it. */
    void abandon(boolean isRunning) throws IOException {
        if (isStaged() && Files.exists(marker)) {
            removeWork();
        } else if (!isStaged() && isRunning && !existed() && !Files.exists(folder.resolve("_SUCCESS"))) {
            delete(folder);
        }
        for (Path parent = folder.getParent(); !parent.equals(existingParent); parent = parent.getParent()) {
            if (Files.isDirectory(parent, LinkOption.NOFOLLOW_LINKS)) {
                parent.toFile().delete(); // only if it is empty
            }
        }
    }

    /** Deletes as much as it can, and follows no link. */
    private static void delete(Path path) {
        File[] entries = Files.isSymbolicLink(path) ? null : path.toFile().listFiles();
        for (File entry : entries == null ? new File[0] : entries) {
            delete(entry.toPath());
        }
        path.toFile().delete();
    }

    private void removeWork() throws IOException {
        if (Files.exists(old) && !Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
            Files.move(old, folder, StandardCopyOption.ATOMIC_MOVE); // stopped between the two renames
        }
        delete(work);
    }

    private Object currentIdentity() throws IOException {
        if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
            return null;
        }
        return String.valueOf(Files.readAttributes(folder, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS).fileKey());
    }

    private void requireStoredResult() throws IOException {
        if (!existed()) {
            return;
        }
        boolean isPlainFolder = Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS);
        String fault = !isPlainFolder ? "is a file or a link"
                : new File("").getCanonicalFile().toPath().startsWith(folder) ? "holds the working folder" : null;
        Path foreign = fault == null ? foreignEntry(folder) : null;
        if (fault != null || foreign != null) {
            throw new IOException("--overwrite replaces only the result of one finished STORE, but " + folder + " "
                    + (fault != null ? fault : "holds " + folder.relativize(foreign))
                    + ". Remove it yourself, or store somewhere else.");
        }
    }

    /** A storer may make subfolders, but then only the top folder has a _SUCCESS. */
    private Path foreignEntry(Path inside) throws IOException {
        String[] names = inside.toFile().list();
        if (names == null) {
            return inside;
        }
        for (String name : names) {
            Path entry = inside.resolve(name);
            if (!Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                int dot = name.lastIndexOf('.');
                boolean isCopy = dot > 0 && Files.exists(inside.resolve(name.substring(0, dot))); // such as a .bak
                if (isCopy || !STORED_FILE.matcher(name).matches()) {
                    return entry;
                }
            } else if (Files.exists(entry.resolve("_SUCCESS")) || !Files.exists(folder.resolve("_SUCCESS"))) {
                return entry;
            } else if ((entry = foreignEntry(entry)) != null) {
                return entry;
            }
        }
        return null;
    }
}
