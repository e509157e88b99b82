package io.backspool.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Copies a range of a file through a small buffer, for recovery, repair and checkpoints. */
public final class FileCopy {
    private static final int BUFFER_BYTES = 256 << 10;

    private FileCopy() {}

    /**
     * Copies a range to the same place in a target, which may be the source itself, and syncs the target.
     *
     * @return where the copy ends, which is before {@code end} if the source does
     */
    public static long durably(DiskFile source, DiskFile target, long start, long end) throws IOException {
        long position = copy(source, target, start, end, bytes -> {});
        target.sync();
        return position;
    }

    /** Copies a range without a sync, and shows each piece to an observer. Returns where the copy ends. */
    static long copy(DiskFile source, DiskFile target, long start, long end, Consumer<ByteBuffer> observer)
            throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, Math.max(0, end - start)));
        long position = start;
        for (boolean more = true; more && position < end; position += buffer.limit()) {
            source.fill(buffer.clear().limit((int) Math.min(BUFFER_BYTES, end - position)), position);
            more = !buffer.hasRemaining();
            target.writeAll(buffer.flip(), position);
            observer.accept(buffer.rewind());
        }
        return position;
    }
}
