package io.backspool.connect.internal;

import io.backspool.connect.internal.SharedMBeans.Gauge;
import io.backspool.internal.ingest.ArchivedPartition.Fingerprint;
import io.backspool.internal.ingest.IncomingRecord;
import io.backspool.internal.ingest.PartitionBucket;
import io.backspool.internal.ingest.StoreBackedPartition;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The JMX metrics of an assigned partition, open or paused. The task's thread writes and JMX only reads fields, so a
 * disk that hangs cannot hang the monitoring too.
 */
final class PartitionMetrics implements AutoCloseable {
    private static final SharedMBeans<PartitionMetrics> BEANS = new SharedMBeans<>(
            "partition",
            List.of(
                    gauge("records-total", "Records appended since the assignment", m -> m.records.get()),
                    gauge("bytes-total", "Their keys, values and headers, uncompressed", m -> m.bytes.get()),
                    gauge("stored-bytes", "The current generation's logs and indexes", m -> m.stats.storedBytes()),
                    gauge("segments", "The current generation's segments", m -> m.stats.segments()),
                    gauge("last-offset", "The last record's offset, or -1", m -> m.lastOffset.get()),
                    gauge("last-timestamp", "The last record's timestamp, or -1", m -> m.lastTimestamp.get()),
                    gauge("last-sync-age-ms", "The time since all was last durable", PartitionMetrics::syncAge),
                    gauge("gaps", "The current generation's gaps", m -> m.stats.gaps()),
                    gauge("generation", "The generation that takes the appends", m -> m.generation),
                    gauge(
                            "uploaded-offset",
                            "The last offset up to which the bucket has the generation, or -1",
                            PartitionMetrics::uploadedOffset),
                    gauge(
                            "upload-lag-ms",
                            "The time since the bucket last had all records, 0 if it has, or -1 without one",
                            PartitionMetrics::uploadLagMillis),
                    gauge("paused", "1 while a lock or the disk is in the way, else 0", m -> m.paused ? 1 : 0)));

    private final String name;
    private final InstantSource clock;
    private final AtomicLong records = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong lastOffset = new AtomicLong(-1);
    private final AtomicLong lastTimestamp = new AtomicLong(-1);
    private volatile StoreBackedPartition.Stats stats = new StoreBackedPartition.Stats(0, 0, 0);
    private volatile long generation;
    private volatile long syncMillis;
    private volatile boolean paused;
    private volatile @Nullable PartitionBucket bucket;

    /** Publishes the metrics until they are closed. */
    PartitionMetrics(String connector, TopicPartition id, InstantSource clock) {
        name = BEANS.name(connector) + ",topic=" + id.topic() + ",partition=" + id.partition();
        this.clock = clock;
        syncMillis = clock.millis();
        BEANS.join(name, this);
    }

    private static Gauge<PartitionMetrics> gauge(
            String name, String description, ToLongFunction<PartitionMetrics> reading) {
        return new Gauge<>(name, description, owners -> reading.applyAsLong(owners.get(owners.size() - 1)));
    }

    void opened(StoreBackedPartition archive) throws IOException {
        lastOffset.set(archive.lastOffset());
        lastTimestamp.set(archive.last().map(Fingerprint::timestamp).orElse(-1L));
        measure(archive);
        paused = false;
        bucket = archive.bucket().orElse(null);
    }

    /** Runs for every record. With one writing thread, it needs no fence. */
    void appended(IncomingRecord record) {
        records.setOpaque(records.getPlain() + 1);
        bytes.setOpaque(bytes.getPlain() + record.sizeBytes());
        lastOffset.setOpaque(record.offset());
        lastTimestamp.setOpaque(record.timestamp());
    }

    /** The last offset, if a record has been appended since the assignment. */
    OptionalLong appendedOffset() {
        return records.get() == 0 ? OptionalLong.empty() : OptionalLong.of(lastOffset.get());
    }

    void measure(StoreBackedPartition archive) {
        generation = archive.generation();
        stats = archive.stats();
    }

    void synced() {
        syncMillis = clock.millis();
    }

    private long syncAge() {
        return Math.max(0, clock.millis() - syncMillis);
    }

    private long uploadedOffset() {
        PartitionBucket remote = bucket;
        return remote == null ? -1 : remote.uploadedOffset(generation);
    }

    long uploadLagMillis() {
        PartitionBucket remote = bucket;
        return remote == null ? -1 : remote.lagMillis(generation, lastOffset.get());
    }

    void paused() {
        paused = true;
    }

    boolean isPaused() {
        return paused;
    }

    @Override
    public void close() {
        BEANS.leave(name, this);
    }
}
