package io.backspool.bench;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.server.storage.log.FetchIsolation;
import org.apache.kafka.server.util.KafkaScheduler;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.apache.kafka.storage.internals.log.LogDirFailureChannel;
import org.apache.kafka.storage.internals.log.LogSegment;
import org.apache.kafka.storage.internals.log.ProducerStateManagerConfig;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.apache.kafka.storage.log.metrics.BrokerTopicStats;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's {@link UnifiedLog}, on its cheapest paths: it appends as a follower, which validates no record and keeps the
 * given offsets, builds its batches in a direct buffer, and reads into one reused direct buffer with reused
 * decompression buffers.
 */
final class KafkaLog implements Contestant {
    private static final Header[] NO_HEADERS = {};
    private static final int EXPIRY_MILLIS = 600_000;
    private static final int FETCH_BYTES = 256 << 10;

    private final KafkaScheduler scheduler = new KafkaScheduler(1);
    private final ByteBuffer fetched = ByteBuffer.allocateDirect(FETCH_BYTES);
    private final BufferSupplier buffers = BufferSupplier.create();
    private final Compression compression;
    private final UnifiedLog log;

    KafkaLog(Path directory, String codec) throws IOException {
        compression = Compression.of(codec).build();
        scheduler.startup();
        log = UnifiedLog.create(
                Files.createDirectory(directory.resolve("t-0")).toFile(),
                new LogConfig(Map.of("segment.bytes", Workload.SEGMENT_BYTES)),
                0,
                0,
                scheduler,
                new BrokerTopicStats(),
                Time.SYSTEM,
                EXPIRY_MILLIS,
                new ProducerStateManagerConfig(EXPIRY_MILLIS, false),
                EXPIRY_MILLIS,
                new LogDirFailureChannel(1),
                true,
                Optional.empty());
    }

    @Override
    public long append(Workload workload) {
        return append(workload, 1);
    }

    /** A leader is given one batch at a time, and a follower that is catching up many, which it writes at once. */
    long append(Workload workload, int batchesAtOnce) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(batchesAtOnce * Workload.BATCH_BYTES);
        int next = 0;
        int batches = 0;
        while (next < workload.records()) {
            MemoryRecordsBuilder batch = MemoryRecords.builder(
                    buffer.slice(buffer.position(), Workload.BATCH_BYTES),
                    RecordBatch.MAGIC_VALUE_V2,
                    compression,
                    TimestampType.CREATE_TIME,
                    next,
                    RecordBatch.NO_TIMESTAMP,
                    0);
            while (next < workload.records()
                    && batch.hasRoomFor(workload.time(next), workload.key(), workload.value(next), NO_HEADERS)) {
                batch.append(workload.time(next), workload.key(), workload.value(next));
                next++;
            }
            buffer.position(buffer.position() + batch.build().sizeInBytes());
            if (++batches % batchesAtOnce == 0 || next == workload.records()) {
                log.appendAsFollower(MemoryRecords.readableRecords(buffer.flip()), 0);
                buffer.clear();
            }
        }
        return log.logEndOffset();
    }

    @Override
    public void sync() {
        log.flush(true);
    }

    @Override
    public long bytes() throws IOException {
        long bytes = 0;
        for (LogSegment segment : log.logSegments()) {
            bytes += (long) segment.size()
                    + segment.offsetIndex().sizeInBytes()
                    + segment.timeIndex().sizeInBytes();
        }
        return bytes;
    }

    @Override
    public long seek(long time) {
        return log.fetchOffsetByTimestamp(time, Optional.empty())
                .timestampAndOffsetOpt()
                .orElseThrow()
                .offset;
    }

    /** A late record may lie anywhere, so this has to read to the end of the log. */
    @Override
    public long read(long from, long to) throws IOException {
        return read(from, to, Long.MAX_VALUE, FETCH_BYTES, null);
    }

    @Override
    public void show(long from, long to, Audit audit) throws IOException {
        read(from, to, Long.MAX_VALUE, FETCH_BYTES, audit);
    }

    /** Reads as most consumers would, up to the first record past the window, and returns the digest. */
    long readUntilPast(long from, long to, @Nullable Audit audit) throws IOException {
        return read(from, to, to, FETCH_BYTES / 4, audit);
    }

    private long read(long from, long to, long stopAt, int fetchBytes, @Nullable Audit audit) throws IOException {
        long digest = 0;
        long offset = seek(from);
        while (offset < log.logEndOffset()) {
            FileRecords slice = (FileRecords) log.read(offset, fetchBytes, FetchIsolation.LOG_END, true).records;
            slice.readInto(fetched.clear().limit(slice.sizeInBytes()), 0);
            for (RecordBatch batch : MemoryRecords.readableRecords(fetched).batches()) {
                batch.ensureValid();
                try (var records = batch.streamingIterator(buffers)) {
                    while (records.hasNext()) {
                        Record record = records.next();
                        if (record.timestamp() >= stopAt) {
                            return digest;
                        }
                        if (record.timestamp() >= from && record.timestamp() < to) {
                            digest += Workload.digestOf(record.offset(), record.valueSize());
                            if (audit != null) {
                                audit.accept(record.offset(), record.timestamp(), record.key(), record.value());
                            }
                        }
                    }
                }
                offset = batch.nextOffset();
            }
        }
        return digest;
    }

    @Override
    public void close() throws IOException {
        log.close();
        try {
            scheduler.shutdown();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
