package io.backspool.gateway.internal.fetch;

import io.backspool.internal.fetch.FetchResult;
import io.backspool.internal.fetch.PartitionOffsets;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.Compression;
import io.backspool.model.BackspoolException;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.UnalignedMemoryRecords;
import org.jspecify.annotations.Nullable;

/** One partition of a {@link PendingFetch}, with the batches or the error that it has so far. */
final class PartitionFetch {
    private final ServedArchive archive;
    private final TopicPartition name;
    private final long offset;
    private final int maxBytes;
    private final Isolation isolation;
    private final boolean takesZstd;
    private final ReadFailures failures;

    private @Nullable ServedPartition partition;
    private @Nullable PartitionOffsets offsets;
    private @Nullable ByteBuffer batches;
    private Errors error = Errors.NONE;

    /** The offset after the batches that were read last. */
    private long readUntil;

    PartitionFetch(
            ServedArchive archive,
            TopicPartition name,
            FetchPartition asked,
            Isolation isolation,
            boolean takesZstd,
            ReadFailures failures) {
        this.archive = archive;
        this.name = name;
        this.offset = asked.fetchOffset();
        this.maxBytes = Math.max(0, asked.partitionMaxBytes());
        this.isolation = isolation;
        this.takesZstd = takesZstd;
        this.failures = failures;
        this.readUntil = offset;
    }

    String topic() {
        return name.topic();
    }

    int maxBytes() {
        return maxBytes;
    }

    boolean hasFailed() {
        return error != Errors.NONE;
    }

    /** Drops the batches, whose buffer is given back. */
    void forgetBatches() {
        batches = null;
    }

    /** Starts over, and says whether there is anything to read. */
    boolean restart() {
        readUntil = offset;
        return hasMore();
    }

    /** Whether a read would bring more than the last one did. */
    boolean hasMore() {
        if (hasFailed()) {
            return false;
        }
        try {
            if (partition == null) {
                partition = archive.partition(name.topic(), name.partition()).orElse(null);
            }
            if (partition == null) {
                error = Errors.UNKNOWN_TOPIC_OR_PARTITION;
                return false;
            }
            return !partition.isIdle(readUntil, isolation);
        } catch (IOException | UncheckedIOException | BackspoolException e) {
            error = failures.unreadable(name, e);
        } catch (OutOfMemoryError e) {
            failForMemory();
        }
        return false;
    }

    /** Says that a read is about to follow. Run the result after it. */
    Runnable prefetch() {
        return Objects.requireNonNull(partition).prefetch(offset, isolation);
    }

    /**
     * Reads batches to a buffer's position, and moves that past them.
     *
     * @return the size of the first batch if it is over the limit, or else 0
     */
    int read(ByteBuffer buffer, int limit) {
        ByteBuffer target = buffer.slice(buffer.position(), limit);
        try {
            FetchResult result = Objects.requireNonNull(partition).fetch(offset, isolation, target);
            offsets = result.offsets();
            error = switch (result.status()) {
                case OK -> keep(target.flip());
                case NEEDS_ROOM -> Errors.NONE;
                case OUT_OF_RANGE -> Errors.OFFSET_OUT_OF_RANGE;
                case DAMAGED -> Errors.CORRUPT_MESSAGE;
            };
            buffer.position(buffer.position() + (batches == null ? 0 : batches.remaining()));
            return result.neededBytes();
        } catch (IOException | UncheckedIOException | BackspoolException e) {
            error = failures.unreadable(name, e);
        } catch (OutOfMemoryError e) {
            failForMemory();
        }
        return 0;
    }

    /** Keeps the batches up to the first that the client could not decompress. */
    private Errors keep(ByteBuffer read) {
        int at = 0;
        while (at < read.limit() && (takesZstd || BatchHeader.compression(read, at) != Compression.ZSTD)) {
            readUntil = BatchHeader.lastOffset(read, at) + 1;
            at += BatchHeader.sizeBytes(read, at);
        }
        batches = read.slice(0, at);
        return at == 0 && read.hasRemaining() ? failures.tooOldForZstd(name) : Errors.NONE;
    }

    void failAsTooLarge(int bytes, long budget) {
        error = failures.tooLarge(name, offset, bytes, budget);
    }

    void failForMemory() {
        error = failures.outOfMemory("the batch at offset " + offset + " of " + name);
    }

    PartitionData toResponse() {
        if (!hasFailed() && batches == null && partition != null) {
            try {
                offsets = partition.recentOffsets();
            } catch (IOException | UncheckedIOException | BackspoolException e) {
                error = failures.unreadable(name, e);
            }
        }
        PartitionData data = new PartitionData()
                .setPartitionIndex(name.partition())
                .setErrorCode(error.code())
                .setHighWatermark(-1)
                .setRecords(UnalignedMemoryRecords.empty());
        if (!hasFailed() && offsets != null) {
            data.setHighWatermark(offsets.end())
                    .setLastStableOffset(offsets.lastStable())
                    .setLogStartOffset(offsets.start());
        }
        return batches == null || hasFailed() ? data : data.setRecords(new UnalignedMemoryRecords(batches));
    }
}
