package io.backspool.internal.io;

import java.io.EOFException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The {@link MappedFile} of {@link LocalDisk}, which is unmapped on close and not by the garbage collector.
 *
 * <p>Java 22 and later offer an {@code Arena} for that, and warn of {@code Unsafe}; earlier releases have only {@code
 * Unsafe.invokeCleaner}. Both are reached by reflection, so that one build runs on all.
 */
final class LocalMappedFile implements MappedFile {
    private static final boolean HAS_ARENA = Runtime.version().feature() >= 22;

    private final ByteBuffer bytes;
    private final AutoCloseable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    private LocalMappedFile(ByteBuffer bytes, AutoCloseable release) {
        this.bytes = bytes;
        this.release = release;
    }

    static MappedFile copy(Path path, int length) throws IOException {
        try (DiskFile file = LocalFile.open(path, StandardOpenOption.READ)) {
            requireLength(path, file.size(), length);
            ByteBuffer bytes = ByteBuffer.allocate(length);
            file.fill(bytes, 0);
            requireLength(path, bytes.position(), length);
            return new LocalMappedFile(bytes.flip(), () -> {});
        }
    }

    static MappedFile map(Path path, int length) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
                    requireLength(path, channel.size(), length);
                    return HAS_ARENA ? inArena(channel, length) : withCleaner(channel, length);
                } catch (ClosedByInterruptException e) {
                    interrupted |= Thread.interrupted();
                } catch (ReflectiveOperationException e) {
                    throw new IOException("This JVM cannot map " + path, e);
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void requireLength(Path path, long actual, int length) throws EOFException {
        if (actual < length) {
            throw new EOFException(path + " has " + actual + " bytes instead of " + length);
        }
    }

    private static MappedFile withCleaner(FileChannel channel, int length)
            throws IOException, ReflectiveOperationException {
        Class<?> unsafeType = Class.forName("sun.misc.Unsafe");
        Field instance = unsafeType.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        Method invokeCleaner = unsafeType.getMethod("invokeCleaner", ByteBuffer.class);
        ByteBuffer bytes = channel.map(MapMode.READ_ONLY, 0, length);
        return new LocalMappedFile(bytes, () -> invokeCleaner.invoke(unsafe, bytes));
    }

    private static MappedFile inArena(FileChannel channel, int length)
            throws IOException, ReflectiveOperationException {
        Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
        Method map = FileChannel.class.getMethod("map", MapMode.class, long.class, long.class, arenaType);
        AutoCloseable arena = (AutoCloseable) arenaType.getMethod("ofShared").invoke(null);
        try {
            Object segment = map.invoke(channel, MapMode.READ_ONLY, 0L, (long) length, arena);
            return new LocalMappedFile(
                    (ByteBuffer) map.getReturnType().getMethod("asByteBuffer").invoke(segment), arena);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw e;
        }
    }

    @Override
    public ByteBuffer bytes() {
        return bytes;
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            try {
                release.close();
            } catch (Exception e) {
                throw new IllegalStateException("This JVM cannot unmap a file", e);
            }
        }
    }
}
