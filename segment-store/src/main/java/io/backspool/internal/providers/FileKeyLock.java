package io.backspool.internal.providers;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The lock on one key of a {@link FileRemoteStorage}, which holds against other processes, class loaders and threads.
 *
 * <p>Closing any descriptor of a file drops the process's POSIX lock on it, so a second caller in this JVM is turned
 * away before it opens the file, by an entry in the system properties: the one table that all class loaders share. The
 * file is read and written through {@code java.io}, because an interrupt would close a channel, and so drop the lock.
 *
 * <p>The holder deletes the file before it lets go. Whoever had opened it by then locks a file with no name, so each
 * new holder writes a token, and checks that it can read it back by the name.
 */
final class FileKeyLock implements Closeable {
    private static final String REGISTRY_PREFIX = "io.backspool.key-lock:";

    private final Path path;
    private final String registryKey;
    private @Nullable RandomAccessFile locked;
    private @Nullable InputStream reopened;

    private FileKeyLock(Path path, String registryKey) {
        this.path = path;
        this.registryKey = registryKey;
    }

    static FileKeyLock acquire(Path path, Duration wait) throws IOException {
        long deadline = System.nanoTime() + wait.toNanos();
        for (long pauseMillis = 1; ; pauseMillis = Math.min(pauseMillis + 1, 20)) {
            FileKeyLock lock = tryAcquire(path);
            if (lock != null) {
                return lock;
            }
            if (System.nanoTime() - deadline > 0) {
                throw new IOException("another writer has held its lock, " + path.getFileName() + ", for over "
                        + wait.toSeconds() + " s. If that process is frozen, resume or stop it");
            }
            try {
                Thread.sleep(pauseMillis);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while waiting for its lock");
            }
        }
    }

    static @Nullable FileKeyLock tryAcquire(Path path) throws IOException {
        // The inode, where there is one, is the same through links and bind mounts.
        Path directory = requireNonNull(path.getParent());
        Object inode =
                Files.readAttributes(directory, BasicFileAttributes.class).fileKey();
        String registryKey =
                REGISTRY_PREFIX + (inode == null ? directory.toRealPath() : inode) + "/" + path.getFileName();
        if (System.getProperties().putIfAbsent(registryKey, "held") != null) {
            return null;
        }
        FileKeyLock lock = new FileKeyLock(path, registryKey);
        boolean held = false;
        try {
            held = lock.lockFile();
            return held ? lock : null;
        } finally {
            if (!held) {
                lock.release();
            }
        }
    }

    private boolean lockFile() throws IOException {
        locked = new RandomAccessFile(path.toFile(), "rw");
        try {
            // Windows enforces locks on readers, so the locked byte lies beyond the token.
            if (locked.getChannel().tryLock(Integer.MAX_VALUE, 1, false) == null) {
                return false;
            }
            byte[] token = UUID.randomUUID().toString().getBytes(US_ASCII);
            locked.write(token);
            // It stays open for as long as the lock is held.
            reopened = new FileInputStream(path.toFile());
            return Arrays.equals(token, reopened.readNBytes(token.length));
        } catch (FileNotFoundException | OverlappingFileLockException e) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            // Where an open file cannot be deleted, as on Windows, it stays for the next holder.
            path.toFile().delete();
        } finally {
            release();
        }
    }

    @SuppressWarnings("try") // They are only closed.
    private void release() throws IOException {
        try (Closeable first = locked;
                Closeable second = reopened) {
            locked = null;
            reopened = null;
        } finally {
            System.clearProperty(registryKey);
        }
    }
}
