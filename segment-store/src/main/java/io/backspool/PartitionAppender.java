package io.backspool;

import io.backspool.internal.log.PartitionWriter;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Appends to one partition, with no allocation per record. It belongs to its {@link ArchiveWriter}, and closes with it.
 */
public final class PartitionAppender {
    private final PartitionWriter writer;

    PartitionAppender(PartitionWriter writer) {
        this.writer = writer;
    }

    /**
     * Adds a record. The arrays are copied before this returns.
     *
     * @param offset above all before it; gaps are allowed
     * @param timestamp in epoch milliseconds, or {@link ArchivedRecord#NO_TIMESTAMP}
     * @throws BadInputException if the offset does not ascend, or the record exceeds 128 MiB; nothing changes then
     */
    public void append(
            long offset,
            long timestamp,
            TimestampType type,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers)
            throws IOException {
        writer.append(offset, timestamp, type, key, value, headers);
    }

    /** The lowest offset that may be appended. */
    public long nextOffset() {
        return writer.lastOffset() + 1;
    }

    /** The generation that takes the appends. */
    public int generation() {
        return writer.generation();
    }

    PartitionWriter writer() {
        return writer;
    }
}
