package io.backspool.gateway.internal.fetch;

import io.backspool.gateway.internal.protocol.FileBatches;
import io.backspool.internal.fetch.CheckedRun;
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
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.UnalignedMemoryRecords;
import org.jspecify.annotations.Nullable;

/** One partition of a {@link PendingFetch}, with the batches or the error that it has so far. */
final class PartitionFetch {
    /** Who asks, and what checks ahead for it, if anything. */
    record Client(
            InetSocketAddress address,
            Isolation isolation,
            boolean takesZstd,
            @Nullable ChecksAhead checks) {}

    private final ServedArchive archive;
    private final TopicPartition name;
    private final long offset;
    private final int maxBytes;
    private final Client client;
    private final ReadFailures failures;

    private @Nullable ServedPartition partition;
    private @Nullable PartitionOffsets offsets;
    private @Nullable BaseRecords batches;
    private ChecksAhead.@Nullable Taken inFile;
    private Errors error = Errors.NONE;

    /** The offset after the batches that were read last. */
    private long readUntil;

    PartitionFetch(
            ServedArchive archive, TopicPartition name, FetchPartition asked, Client client, ReadFailures failures) {
        this.archive = archive;
        this.name = name;
        this.offset = asked.fetchOffset();
        this.maxBytes = Math.max(0, asked.partitionMaxBytes());
        this.client = client;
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

    /** Drops the batches, whose buffer is given back, and lets go of their file. */
    void releaseBatches() {
        batches = null;
        if (inFile != null) {
            inFile.release().run();
            inFile = null;
        }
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
            return !partition.isIdle(readUntil, client.isolation);
        } catch (IOException | UncheckedIOException | BackspoolException e) {
            error = failures.unreadable(name, e);
        } catch (OutOfMemoryError e) {
            failForMemory();
        }
        return false;
    }

    /** Says that a read is about to follow. Run the result after it. */
    Runnable prefetch() {
        return Objects.requireNonNull(partition).prefetch(offset, client.isolation);
    }

    /**
     * Reads batches to a buffer's position, and moves that past them. Those that can be sent from their file take up
     * their room there all the same, so that one set of limits holds for both.
     *
     * @return the size of the first batch if it is over the limit, or else 0
     */
    int read(ByteBuffer buffer, int limit) {
        ServedPartition served = Objects.requireNonNull(partition);
        ChecksAhead.Reader reader = new ChecksAhead.Reader(client.address, served, client.isolation);
        releaseBatches();
        try {
            int needed = takeChecked(reader, limit) ? 0 : copy(served, buffer.slice(buffer.position(), limit));
            int size = batches == null ? 0 : batches.sizeInBytes();
            buffer.position(buffer.position() + size);
            if (client.checks != null && size > 0 && offsets != null && readUntil < offsets.end(client.isolation)) {
                client.checks.readsOn(reader, size, readUntil);
            }
            return needed;
        } catch (IOException | UncheckedIOException | BackspoolException e) {
            error = failures.unreadable(name, e);
        } catch (OutOfMemoryError e) {
            failForMemory();
        }
        return 0;
    }

    private boolean takeChecked(ChecksAhead.Reader reader, int limit) throws IOException {
        inFile = client.checks == null
                ? null
                : client.checks.take(reader, offset, limit).orElse(null);
        if (inFile == null) {
            return false;
        }
        CheckedRun.Slice slice = inFile.batches();
        offsets = reader.partition().recentOffsets();
        batches = new FileBatches(slice.file().channel(), slice.position(), slice.bytes());
        readUntil = slice.nextOffset();
        return true;
    }

    private int copy(ServedPartition served, ByteBuffer target) throws IOException {
        FetchResult result = served.fetch(offset, client.isolation, target);
        offsets = result.offsets();
        error = switch (result.status()) {
            case OK -> keep(target.flip());
            case NEEDS_ROOM -> Errors.NONE;
            case OUT_OF_RANGE -> Errors.OFFSET_OUT_OF_RANGE;
            case DAMAGED -> Errors.CORRUPT_MESSAGE;
        };
        return result.neededBytes();
    }

    /** Keeps the batches up to the first that the client could not decompress. */
    private Errors keep(ByteBuffer read) {
        int at = 0;
        while (at < read.limit() && (client.takesZstd || BatchHeader.compression(read, at) != Compression.ZSTD)) {
            readUntil = BatchHeader.lastOffset(read, at) + 1;
            at += BatchHeader.sizeBytes(read, at);
        }
        batches = new UnalignedMemoryRecords(read.slice(0, at));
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
        return batches == null || hasFailed() ? data : data.setRecords(batches);
    }
}
