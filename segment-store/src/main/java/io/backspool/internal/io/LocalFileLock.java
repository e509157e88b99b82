package io.backspool.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The exclusive file lock of {@link LocalDisk}, which holds against other processes and other threads of this one.
 *
 * <p>Closing any descriptor of a file drops the process's POSIX lock on it, so a second caller must be turned away
 * before it opens the file. The registry of held locks is the system properties, because they are the one table that
 * two copies of this class share when a worker loads the plugin twice.
 */
final class LocalFileLock implements Closeable {
    private static final String REGISTRY_PREFIX = "io.backspool.lock:";

    private final String key;
    private final LocalFile file;
    private final AtomicBoolean released = new AtomicBoolean();

    private LocalFileLock(String key, LocalFile file) {
        this.key = key;
        this.file = file;
    }

    static Optional<Closeable> tryLock(Path path) throws IOException {
        Path directory = requireNonNull(path.toAbsolutePath().getParent()).toRealPath();
        String key = REGISTRY_PREFIX + directory.resolve(path.getFileName());
        if (System.getProperties().putIfAbsent(key, "held") != null) {
            return Optional.empty();
        }
        LocalFile file = null;
        boolean held = false;
        try {
            file = LocalFile.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            held = file.tryLock();
            return held ? Optional.of(new LocalFileLock(key, file)) : Optional.empty();
        } catch (OverlappingFileLockException e) {
            // Other code in this JVM has locked the file.
            return Optional.empty();
        } finally {
            if (!held) {
                release(key, file);
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (!released.getAndSet(true)) {
            release(key, file);
        }
    }

    private static void release(String key, @Nullable LocalFile file) throws IOException {
        try {
            if (file != null) {
                file.close();
            }
        } finally {
            System.clearProperty(key);
        }
    }
}
