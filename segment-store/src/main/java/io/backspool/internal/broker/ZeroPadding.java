package io.backspool.internal.broker;

import io.backspool.internal.segment.BatchReader;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The zeros with which a broker fills a file that it has preallocated. */
public final class ZeroPadding {
    private static final int BUFFER_BYTES = 64 << 10;

    private ZeroPadding() {}

    /** Where the zeros at the end of a file begin. The last of its real bytes may be among them. */
    public static long start(BatchReader.Source file, long length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
        for (long end = length; end > 0; end -= BUFFER_BYTES) {
            long start = Math.max(0, end - BUFFER_BYTES);
            file.fill(buffer.clear().limit((int) (end - start)), start);
            for (int i = buffer.position(); i > 0; i--) {
                if (buffer.get(i - 1) != 0) {
                    return start + i;
                }
            }
        }
        return 0;
    }
}
