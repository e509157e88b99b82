package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.cleaner.BackgroundBudget;
import io.backspool.internal.cleaner.RetentionEnforcer;
import io.backspool.internal.cleaner.StoreBudget;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.upload.JoinPoint;
import io.backspool.internal.upload.UploadResult;
import io.backspool.internal.upload.Uploader;
import io.backspool.internal.upload.Uploader.Purpose;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** One partition of a store that has a bucket, as a task has it, but with every step on the test's own thread. */
final class UploadingWorker implements Closeable {
    static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    final Path store;
    final PartitionWriter partition;

    private final StoreSettings settings;
    private final InstantSource clock;
    private final StoreWriter writer;
    private final Uploader uploader;

    UploadingWorker(Path store, String url, InstantSource clock, Map<String, String> more) throws IOException {
        this.store = store;
        this.clock = clock;
        Map<String, String> all = new HashMap<>(more);
        all.putIfAbsent("remote.url", url);
        settings = StoreSettings.parseAmong(all, Set.of());
        writer = new StoreWriter(Disk.local(), clock, store, settings, Runnable::run);
        partition = writer.open(ORDERS);
        uploader = new Uploader(writer.directory(), clock);
    }

    /** The record that a life of the topic has at an offset. It does not compress. */
    static ArchivedRecord record(int life, long offset, int valueBytes) {
        byte[] value = new byte[valueBytes];
        new Random(31 * offset + life).nextBytes(value);
        return ArchivedRecord.builder(ORDERS.topic(), 0)
                .offset(offset)
                .timestamp(1_000 * offset + life)
                .key(("key-" + offset).getBytes(UTF_8))
                .value(value)
                .build();
    }

    void append(ArchivedRecord record) throws IOException {
        partition.append(
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.key(),
                record.value(),
                record.headers());
    }

    /** Archives a life's records in a range, and verifies the last. */
    UploadingWorker archive(int life, long from, long to) throws IOException {
        appendUnverified(life, from, to);
        verify();
        return this;
    }

    void appendUnverified(int life, long from, long to) throws IOException {
        for (long offset = from; offset < to; offset++) {
            append(record(life, offset, 100));
        }
        partition.sync();
    }

    /** Does what a check of the source does when the last record agrees. */
    void verify() throws IOException {
        Optional<RecordFingerprint> last = partition.last();
        if (last.isPresent()) {
            partition.updatePoint(point -> point.marked(last.get()));
        }
        partition.sync();
    }

    void note(Note.Kind kind, long first, long last) throws IOException {
        partition.changeNotes(notes -> Stream.concat(notes.stream(), Stream.of(new ManifestNote(kind, first, last)))
                .toList());
    }

    UploadResult upload(Purpose purpose) throws IOException {
        TopicSettings topic = settings.forTopic(ORDERS.topic());
        return uploader.run(new Uploader.Job(ORDERS, topic, topic.upload(), purpose), () -> false)
                .orElseThrow();
    }

    UploadResult upload() throws IOException {
        return upload(Purpose.RECORDS);
    }

    /** Goes on from the catalog, as a task does that is given the partition. */
    UploadingWorker join() throws IOException {
        partition.sync();
        Optional<JoinPoint> point = upload(Purpose.JOIN).joinPoint();
        if (point.isPresent()) {
            point.get().applyTo(partition);
        }
        return this;
    }

    /** Applies the local retention policies, and then the budget. */
    void clean() throws IOException {
        LockedPartition locked = partition.partition();
        for (LogWriter log : locked.writers()) {
            new RetentionEnforcer(locked.settings().newLocalRetentionPolicies(), clock, false, step -> {})
                    .apply(locked, log);
        }
        try (BackgroundBudget budget = new BackgroundBudget(
                writer, settings, clock, () -> StoreBudget.SourceTopics.compacting(topic -> false))) {
            if (budget.isSet()) {
                budget.add(locked);
                budget.check();
                assertThat(budget.errors()).isZero();
            }
        }
    }

    @Override
    public void close() throws IOException {
        Closeables.closeAll(List.of(writer, uploader));
    }
}
