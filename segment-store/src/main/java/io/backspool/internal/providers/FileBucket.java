package io.backspool.internal.providers;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The directories of a {@link FileRemoteStorage}: it creates, syncs and removes them, and clears what crashes leave. */
final class FileBucket {
    // No key has a tilde.
    static final String LOCK_SUFFIX = "~lock";
    static final String TEMPORARY_SUFFIX = "~tmp";

    /** How often a file is tried in a directory that deletes keep removing. */
    static final int ATTEMPTS = 100;

    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);
    private static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

    private final Path root;
    private final Path parent;
    private final Set<Path> swept = ConcurrentHashMap.newKeySet();
    private volatile long sweptSinceNanos = System.nanoTime();

    FileBucket(Path root) {
        this.root = root;
        parent = requireNonNull(root.getParent());
    }

    Path root() {
        return root;
    }

    /** Tells a bucket that nothing was written to yet from one that is not there. */
    void check() throws IOException {
        if (Files.isDirectory(root)) {
            return;
        }
        if (Files.isRegularFile(root)) {
            throw new IOException(root + " is a file. Name a directory in the URL.");
        }
        if (Files.notExists(parent) || Files.isRegularFile(parent)) {
            throw new IOException("There is no directory " + parent + " to hold " + root.getFileName()
                    + ". Mount or create it, or correct the URL.");
        }
    }

    /** Words a failure for the user. The JDK's own messages are often no more than a path. */
    IOException failure(String action, Path path, IOException cause) throws IOException {
        if (cause instanceof ClosedByInterruptException) {
            return new InterruptedIOException("Cannot " + action + " " + path + ": interrupted.");
        }
        check();
        String reason = cause.getMessage();
        if (cause instanceof AccessDeniedException) {
            reason = "permission denied for " + reason + ". Give the user " + System.getProperty("user.name")
                    + " access";
        } else if (cause instanceof FileSystemException failure) {
            reason = failure.getReason() == null ? cause.toString() : failure.getReason();
        }
        return new IOException("Cannot " + action + " " + path + ": " + reason + ".", cause);
    }

    /** Creates an empty temporary file, and the directories that it needs. */
    Path createTemporary(Path directory) throws IOException {
        sweep(directory);
        for (int attempt = 1; ; attempt++) {
            try {
                createDirectory(directory);
                return Files.createFile(directory.resolve(UUID.randomUUID() + TEMPORARY_SUFFIX));
            } catch (NoSuchFileException e) {
                // A delete removes directories for as long as they are empty.
                check();
                if (attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private void createDirectory(Path directory) throws IOException {
        if (Files.isDirectory(directory)) {
            return;
        }
        if (!directory.equals(root)) {
            createDirectory(requireNonNull(directory.getParent()));
        }
        try {
            Files.createDirectory(directory);
        } catch (FileAlreadyExistsException e) {
            if (Files.isRegularFile(directory)) {
                throw new NotDirectoryException(directory.toString());
            }
        }
    }

    /** Makes a directory's entries durable, and the path to it: whoever created that may not have synced it yet. */
    void sync(Path directory) throws IOException {
        for (Path next = directory; !next.equals(parent); next = requireNonNull(next.getParent())) {
            force(next);
        }
        if (Files.isReadable(parent) && Files.isWritable(parent)) {
            force(parent);
        }
    }

    private static void force(Path directory) throws IOException {
        // Windows cannot open a directory.
        if (WINDOWS) {
            return;
        }
        try (FileChannel entries = FileChannel.open(directory)) {
            entries.force(true);
        } catch (NoSuchFileException e) {
            // It was emptied and removed, which its parent records.
            Path above = directory.getParent();
            if (above != null) {
                force(above);
            }
        }
    }

    /** Makes the deletions in a directory durable, and removes it and those above it if they are empty. */
    void prune(Path directory) throws IOException {
        sweep(directory);
        Path kept = directory;
        while (!kept.equals(root) && removeIfEmpty(kept)) {
            kept = requireNonNull(kept.getParent());
        }
        force(kept);
    }

    private static boolean removeIfEmpty(Path directory) throws IOException {
        // Deleting a link to a directory would succeed whatever that holds.
        if (Files.isSymbolicLink(directory) || Files.isRegularFile(directory)) {
            return false;
        }
        try {
            Files.deleteIfExists(directory);
            return true;
        } catch (DirectoryNotEmptyException | AccessDeniedException e) {
            return false;
        }
    }

    /**
     * Removes abandoned temporary and lock files, from each directory that is written to about once an hour. A writer
     * that was frozen for so long finds its file gone, and fails.
     */
    private void sweep(Path directory) throws IOException {
        if (System.nanoTime() - sweptSinceNanos > ABANDONED_AFTER.toNanos()) {
            sweptSinceNanos = System.nanoTime();
            swept.clear();
        }
        if (!swept.add(directory)) {
            return;
        }
        long cutoff = Instant.now().minus(ABANDONED_AFTER).toEpochMilli();
        for (String name : names(directory)) {
            boolean lock = name.endsWith(LOCK_SUFFIX);
            if (lock || name.endsWith(TEMPORARY_SUFFIX)) {
                Path file = directory.resolve(name);
                // Zero if the file has gone.
                long modified = file.toFile().lastModified();
                if (modified != 0 && modified < cutoff) {
                    remove(file, lock);
                }
            }
        }
    }

    private static void remove(Path file, boolean lock) throws IOException {
        if (!lock) {
            Files.deleteIfExists(file);
            return;
        }
        // Only its holder may delete a lock file.
        FileKeyLock held = FileKeyLock.tryAcquire(file);
        if (held != null) {
            held.close();
        }
    }

    /** The names in a directory, or none if it is not there. */
    static List<String> names(Path directory) throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            entries.forEach(entry -> names.add(String.valueOf(entry.getFileName())));
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        return names;
    }
}
