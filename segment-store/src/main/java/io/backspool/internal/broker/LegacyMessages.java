package io.backspool.internal.broker;

import io.backspool.internal.segment.BatchReader;
import io.backspool.model.Damage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A run of intact messages in format 0 or 1, which Kafka wrote before 0.11 and never rewrites. They are recognised so
 * that they are not taken for damage or for a torn write, but are not decoded.
 *
 * <pre>
 * message := offset(8) length(4) CRC-32(4) format(1) ...      the length counts from the CRC, which covers the rest
 * </pre>
 *
 * @param format that of the first message
 * @param end the position after the last
 * @param lastOffset the offset of the last, which for a compressed one is that of the last message inside it
 */
public record LegacyMessages(int format, long end, long lastOffset) {
    private static final int LENGTH = 8;
    private static final int CRC = 12;
    private static final int FORMAT = 16;
    private static final int MIN_LENGTH = 14;
    private static final int BUFFER_BYTES = 64 << 10;

    /** The run that starts at a position within the first {@code length} bytes of a log, if one does. */
    public static @Nullable LegacyMessages at(BatchReader.Source log, long position, long length) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(FORMAT + 1);
        ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
        LegacyMessages run = null;
        for (long start = position; ; start = run.end()) {
            log.fill(header.clear(), start);
            int format = header.get(FORMAT);
            long end = start + CRC + header.getInt(LENGTH);
            if (header.hasRemaining()
                    || (format != 0 && format != 1)
                    || header.getInt(LENGTH) < MIN_LENGTH
                    || end > length
                    || checksum(log, start + FORMAT, end, buffer) != header.getInt(CRC)) {
                return run;
            }
            run = new LegacyMessages(run == null ? format : run.format(), end, header.getLong(0));
        }
    }

    private static int checksum(BatchReader.Source log, long start, long end, ByteBuffer buffer) throws IOException {
        CRC32 crc = new CRC32();
        for (long position = start; position < end; position += buffer.capacity()) {
            log.fill(buffer.clear().limit((int) Math.min(buffer.capacity(), end - position)), position);
            crc.update(buffer.flip());
        }
        return (int) crc.getValue();
    }

    /** Why they cannot be read. */
    public String reason() {
        return "Kafka's message format " + format + ", which is unsupported";
    }

    /** The damage that a replay reports for a run. */
    record UnsupportedRange(Path file, long position, String reason, long firstOffset, long lastOffset)
            implements Damage {
        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%s holds offsets %,d to %,d, from byte %,d, in %s. To archive them, consume them from a broker.",
                    file,
                    firstOffset,
                    lastOffset,
                    position,
                    reason);
        }
    }
}
