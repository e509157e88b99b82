package io.backspool.internal.broker;

import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * A broker's producer state snapshot, from which {@link LastStableOffset} learns the open transactions.
 *
 * <pre>
 * .snapshot = version = 1 (2), CRC-32C of the rest (4), count (4), entry*             big-endian
 * entry     = producer ID (8), epoch (2), last sequence (4), last offset (8), offset delta (4),
 *             timestamp (8), coordinator epoch (4), first offset of the open transaction, or -1 (8)
 * </pre>
 *
 * @param open the first offset of each transaction that was open, by producer
 */
record ProducerSnapshot(long offset, Map<Long, Long> open) {
    static final String SUFFIX = ".snapshot";

    private static final int CRC = 2;
    private static final int COUNT = 6;
    private static final int ENTRIES = 10;
    private static final int ENTRY_BYTES = 46;
    private static final int FIRST_OFFSET = 38;
    private static final int MAX_BYTES = 64 << 20;

    /** The newest valid snapshot that the log reaches, or else the state before the first record. */
    static ProducerSnapshot newest(BrokerLog log, long endOffset) throws IOException {
        GenerationDirectory directory = log.directory();
        for (int i = log.snapshots().size() - 1; i >= 0; i--) {
            long offset = log.snapshots().get(i);
            if (offset <= endOffset) {
                byte[] bytes = SmallFiles.read(directory.disk(), directory.file(offset, SUFFIX), MAX_BYTES);
                if (isValid(ByteBuffer.wrap(bytes))) {
                    return parse(offset, ByteBuffer.wrap(bytes));
                }
            }
        }
        return new ProducerSnapshot(0, Map.of());
    }

    private static boolean isValid(ByteBuffer bytes) {
        if (bytes.limit() < ENTRIES
                || bytes.getShort(0) != 1
                || bytes.limit() != ENTRIES + (long) ENTRY_BYTES * bytes.getInt(COUNT)) {
            return false;
        }
        CRC32C crc = new CRC32C();
        crc.update(bytes.position(COUNT));
        return bytes.getInt(CRC) == (int) crc.getValue();
    }

    private static ProducerSnapshot parse(long offset, ByteBuffer bytes) {
        Map<Long, Long> open = new HashMap<>();
        for (int at = ENTRIES; at < bytes.limit(); at += ENTRY_BYTES) {
            if (bytes.getLong(at + FIRST_OFFSET) >= 0) {
                open.put(bytes.getLong(at), bytes.getLong(at + FIRST_OFFSET));
            }
        }
        return new ProducerSnapshot(offset, open);
    }
}
