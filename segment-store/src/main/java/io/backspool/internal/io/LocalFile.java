package io.backspool.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The {@link DiskFile} of {@link LocalDisk}, which an interrupt does not close.
 *
 * <p>An interrupt closes a {@link FileChannel} for every thread that shares it. An {@link AsynchronousFileChannel} has
 * no such flaw, and with an executor that runs tasks on the caller's thread it makes the same system calls.
 */
final class LocalFile implements DiskFile {
    /** The JDK copies a heap buffer through a direct one of the same size, which it then keeps for the thread. */
    private static final int MAX_TRANSFER = 1 << 20;

    private static final ExecutorService CALLER = new CallerRuns();

    private final Path path;
    private final AsynchronousFileChannel channel;

    private LocalFile(Path path, AsynchronousFileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    static LocalFile open(Path path, OpenOption... options) throws IOException {
        // Windows runs its completion port on the executor, so it needs real threads.
        return new LocalFile(
                path, AsynchronousFileChannel.open(path, Set.of(options), LocalDisk.WINDOWS ? null : CALLER));
    }

    @Override
    public int read(ByteBuffer target, long position) throws IOException {
        int limit = target.limit();
        try {
            return IoTask.await(channel.read(capped(target), position));
        } catch (IOException e) {
            throw failure("read", e);
        } finally {
            target.limit(limit);
        }
    }

    @Override
    public int write(ByteBuffer source, long position) throws IOException {
        int limit = source.limit();
        try {
            return IoTask.await(channel.write(capped(source), position));
        } catch (IOException e) {
            throw failure("write", e);
        } finally {
            source.limit(limit);
        }
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    @Override
    public void sync() throws IOException {
        try {
            channel.force(true);
        } catch (IOException e) {
            throw failure("sync", e);
        }
    }

    boolean tryLock() throws IOException {
        return channel.tryLock() != null;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private static ByteBuffer capped(ByteBuffer buffer) {
        return buffer.limit(buffer.position() + Math.min(buffer.remaining(), MAX_TRANSFER));
    }

    /** The system's message, such as "No space left on device", does not name the file. */
    private IOException failure(String action, IOException cause) {
        return new IOException(
                "Cannot " + action + " " + path + ": " + Objects.toString(cause.getMessage(), cause.toString()), cause);
    }

    private static final class CallerRuns extends AbstractExecutorService {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }
}
