package io.backspool.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The log and index files that a store's writer appends to, with a bounded number of open file descriptors. Threads may
 * use different files at once: an evicted descriptor stays open until its user is done.
 *
 * <p>An fsync covers only what its own descriptor wrote, because Linux may forget a write error once no descriptor
 * that saw it is open. So a sync reads back the bytes whose descriptor has closed, writes them again, and compares them
 * with a checksum of what was appended. That spares an fsync at each eviction, which with many files is each write.
 */
public final class AppendFiles implements Closeable {
    private static final int MAX_OPEN = 128;

    /** So many files may keep their descriptor until their next sync, and need no checksum meanwhile. */
    private static final int MAX_PINNED = 16;

    /** The checksum of a smaller write costs little beside the system call. */
    private static final int PINNING_BYTES = 64 << 10;

    private final Disk disk;
    private final HandleCache<Tail, Descriptor> descriptors = new HandleCache<>(MAX_OPEN - MAX_PINNED);
    private final Set<Tail> pinned = new HashSet<>();
    private volatile boolean closed;

    /** No files yet. */
    public AppendFiles(Disk disk) {
        this.disk = disk;
    }

    /** The disk that the files are on. */
    public Disk disk() {
        return disk;
    }

    /** Creates an empty file, which must not exist. */
    public Tail create(Path path) throws IOException {
        Tail file = new Tail(path, 0);
        descriptors.acquire(file, () -> new Descriptor(file, disk.create(path))).close();
        file.unsynced = new Unsynced(0);
        return file;
    }

    /** Continues a file whose first {@code length} bytes are durable. */
    public Tail resume(Path path, long length) {
        return new Tail(path, length);
    }

    private synchronized boolean tryPin(Tail file) {
        return pinned.size() < MAX_PINNED && pinned.add(file);
    }

    private synchronized void unpin(Tail file) {
        pinned.remove(file);
    }

    @Override
    public void close() throws IOException {
        closed = true;
        List<Closeable> all;
        synchronized (this) {
            all = new ArrayList<>(pinned);
        }
        all.add(descriptors);
        Closeables.closeAll(all);
    }

    /**
     * A descriptor mostly closes to make room for another file's. A failure then may mean lost writes, so it is kept
     * for the file's own user.
     */
    private final class Descriptor implements Closeable {
        private final Tail owner;
        private final DiskFile file;

        Descriptor(Tail owner, DiskFile file) {
            this.owner = owner;
            this.file = file;
        }

        @Override
        public void close() throws IOException {
            try {
                file.close();
            } catch (IOException e) {
                owner.closeFailure = e;
                if (closed) {
                    throw e;
                }
            }
        }
    }

    /** What was appended to a file since its last sync began. */
    private static final class Unsynced {
        private final long start;
        private final CRC32C checksum = new CRC32C();

        /** Where the checksum ends. Any later bytes were written through the pin. */
        private long end;

        /** The descriptor that wrote the first bytes. If it is still the file's, it wrote them all. */
        private @Nullable Descriptor first;

        private HandleCache<Tail, Descriptor>.@Nullable Lease pin;

        Unsynced(long start) {
            this.start = start;
            end = start;
        }
    }

    /** The end of one file. One thread appends to it at a time, and any other may sync it meanwhile. */
    public final class Tail implements Closeable {
        private final Path path;

        /** Held for the whole of a sync, so that the next one knows its outcome. Appends do not wait for it. */
        private final Object syncing = new Object();

        private long length;
        private @Nullable Unsynced unsynced;
        private volatile @Nullable IOException closeFailure;
        private volatile @Nullable Throwable syncFailure;

        private Tail(Path path, long length) {
            this.path = path;
            this.length = length;
        }

        /** The file's length. */
        public long length() {
            return length;
        }

        /** Appends all that remains in the buffer. */
        public synchronized void append(ByteBuffer bytes) throws IOException {
            checkCloses();
            int position = bytes.position();
            int count = bytes.remaining();
            if (count == 0) {
                return;
            }
            Unsynced written = unsynced == null ? new Unsynced(length) : unsynced;
            unsynced = written;
            if (written.pin == null && count >= PINNING_BYTES && tryPin(this)) {
                written.pin = open();
            }
            if (written.pin != null) {
                written.pin.get().file.writeAll(bytes, length);
            } else {
                try (var lease = open()) {
                    written.first = written.first == null ? lease.get() : written.first;
                    lease.get().file.writeAll(bytes, length);
                }
                written.checksum.update(bytes.position(position));
                written.end += count;
            }
            length += count;
        }

        /** Makes durable all that was appended before the call. Once it has failed, it always does. */
        public void sync() throws IOException {
            synchronized (syncing) {
                Throwable earlier = syncFailure;
                if (earlier != null) {
                    throw new IOException(
                            "An earlier sync of " + path + " has failed: " + earlier.getMessage(), earlier);
                }
                Unsynced written = takeUnsynced();
                if (written != null) {
                    try (var lease = written.pin == null ? open() : written.pin) {
                        if (written.first != null && !written.first.equals(lease.get())) {
                            writeAgain(lease.get().file, written);
                        }
                        lease.get().file.sync();
                    } catch (IOException | RuntimeException | Error e) {
                        syncFailure = e;
                        throw e;
                    }
                }
                checkCloses();
            }
        }

        /** The caller takes over the pin. */
        private synchronized @Nullable Unsynced takeUnsynced() {
            Unsynced written = unsynced;
            unsynced = null;
            unpin(this);
            return written;
        }

        /** Pages that failed to be written count as clean. They may be dropped at any time, or stay readable. */
        private void writeAgain(DiskFile file, Unsynced written) throws IOException {
            CRC32C found = new CRC32C();
            if (FileCopy.copy(file, file, written.start, written.end, found::update) < written.end
                    || found.getValue() != written.checksum.getValue()) {
                throw new IOException("Cannot sync " + path + ": bytes " + written.start + " to " + written.end
                        + " are not what was written there, so the disk has lost a write. See the kernel's log.");
            }
        }

        private HandleCache<Tail, Descriptor>.Lease open() throws IOException {
            return descriptors.acquire(this, () -> new Descriptor(this, disk.openToWrite(path)));
        }

        private void checkCloses() throws IOException {
            IOException failure = closeFailure;
            if (failure != null) {
                throw new IOException("Cannot close " + path + ": " + failure.getMessage(), failure);
            }
        }

        /** Gives up what is not synced. */
        @Override
        public void close() throws IOException {
            List<Closeable> steps = new ArrayList<>(List.of(() -> descriptors.evict(this), this::checkCloses));
            Unsynced written = takeUnsynced();
            if (written != null && syncFailure == null) {
                syncFailure = new IOException("it was closed first");
            }
            if (written != null && written.pin != null) {
                steps.add(0, written.pin);
            }
            Closeables.closeAll(steps);
        }
    }
}
