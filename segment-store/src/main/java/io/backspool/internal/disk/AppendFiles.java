package io.backspool.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The files that one writer appends to. However many there are, only a few have a descriptor at any time. Threads may
 * use different files at once: a descriptor that loses its place stays open until its user is done.
 */
public final class AppendFiles implements Closeable {
    private static final int MAX_OPEN = 128;

    private final Disk disk;
    private final HandleCache<Tail, Descriptor> descriptors = new HandleCache<>(MAX_OPEN);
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
        file.dirty = true;
        return file;
    }

    /** Continues a file whose first {@code length} bytes are durable. */
    public Tail resume(Path path, long length) {
        return new Tail(path, length);
    }

    @Override
    public void close() throws IOException {
        closed = true;
        descriptors.close();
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

    /** The end of one file. One thread uses it at a time. */
    public final class Tail implements Closeable {
        private final Path path;
        private long length;
        private boolean dirty;
        private volatile @Nullable IOException closeFailure;

        private Tail(Path path, long length) {
            this.path = path;
            this.length = length;
        }

        /** The file's length. */
        public long length() {
            return length;
        }

        /** Appends all that remains in the buffer. */
        public void append(ByteBuffer bytes) throws IOException {
            checkCloses();
            int count = bytes.remaining();
            if (count > 0) {
                dirty = true;
                try (var lease = open()) {
                    lease.get().file.writeAll(bytes, length);
                }
                length += count;
            }
        }

        /** Makes what was appended durable. An fsync covers the file, whichever descriptor wrote to it. */
        public void sync() throws IOException {
            if (dirty) {
                try (var lease = open()) {
                    lease.get().file.sync();
                }
                dirty = false;
            }
            checkCloses();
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

        @Override
        public void close() throws IOException {
            descriptors.evict(this);
            checkCloses();
        }
    }
}
