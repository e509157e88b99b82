package io.backspool.cli.internal;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.upload.Uploader;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The store of a worker that has a {@code remote.url}, with each of the connector's steps taken by the test. */
record WorkerStore(Path path, String url) {
    /** A store in a directory whose workers share one bucket. */
    static WorkerStore in(Path dir, String name) {
        return new WorkerStore(
                dir.resolve(name),
                "file://" + dir.resolve("bucket").toUri().getRawPath().replaceFirst("/$", ""));
    }

    private StoreSettings settings() {
        return StoreSettings.parseAmong(Map.of("remote.url", url), Set.of());
    }

    private StoreWriter open() throws IOException {
        return new StoreWriter(Disk.local(), InstantSource.system(), path, settings(), Runnable::run);
    }

    /** Archives records of one partition, and marks the last as checked against the source. */
    WorkerStore archive(List<ArchivedRecord> records) throws IOException {
        try (StoreWriter store = open()) {
            PartitionWriter partition = store.open(
                    new TopicPartition(records.get(0).topic(), records.get(0).partition()));
            for (ArchivedRecord record : records) {
                partition.append(
                        record.offset(),
                        record.timestamp(),
                        record.timestampType(),
                        record.key(),
                        record.value(),
                        record.headers());
            }
            partition.sync();
            RecordFingerprint last = partition.last().orElseThrow();
            partition.updatePoint(point -> point.marked(last));
        }
        return this;
    }

    WorkerStore upload() {
        Run.of("sync", "--store", path, url).succeeded();
        return this;
    }

    /** Deletes what the bucket has. */
    WorkerStore makeRoom() {
        Run.of("clean", "--store", path, "--all-topics", "--config", "retention.bytes=0", "--execute")
                .succeeded();
        return this;
    }

    /** Goes on from where the bucket ends, as a task does that is given the partition. */
    WorkerStore join(String topic, int number) throws IOException {
        TopicPartition name = new TopicPartition(topic, number);
        TopicSettings own = settings().forTopic(topic);
        try (StoreWriter store = open();
                Uploader uploader = new Uploader(store.directory(), InstantSource.system())) {
            PartitionWriter partition = store.open(name);
            partition.sync();
            uploader.run(
                            new Uploader.Job(name, own, Objects.requireNonNull(own.upload()), Uploader.Purpose.JOIN),
                            () -> false)
                    .orElseThrow()
                    .joinPoint()
                    .orElseThrow()
                    .applyTo(partition);
        }
        return this;
    }
}
