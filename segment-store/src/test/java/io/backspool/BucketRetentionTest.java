package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.cleaner.BackgroundCleaner;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.upload.Uploader.Purpose;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What stays on a disk that has a bucket, and what stays in the bucket. */
class BucketRetentionTest extends BucketFixture {
    private long localRecords(UploadingWorker worker) throws IOException {
        return summary(worker.store, 0).records();
    }

    @ParameterizedTest
    @CsvSource({
        "local.retention.ms, 0",
        "local.retention.bytes, 0",
        "retention.ms, 0",
        "retention.bytes, 0",
        "store.max.bytes, 1024"
    })
    void nothingLeavesTheDiskBeforeTheBucketHasIt(String setting, String value) throws IOException {
        UploadingWorker worker =
                worker("worker", "segment.bytes", "2048", setting, value).archive(0, 0, 100);
        worker.clean();
        assertThat(localRecords(worker)).isEqualTo(100);

        worker.upload();
        worker.archive(0, 100, 200).clean();

        assertThat(summary(worker.store, 0).firstOffset().orElseThrow()).isBetween(80L, 100L);
        assertThat(read(Query.allTopics(), worker.store, bucket.path())).isEqualTo(records(0, 0, 200));
    }

    @ParameterizedTest
    @CsvSource({"retention.ms, 0", "store.max.bytes, 1024"})
    void cleanCommandHeedsABucketThatItIsNotToldOf(String setting, String value) throws IOException {
        UploadingWorker worker = worker("worker", "segment.bytes", "2048").archive(0, 0, 100);
        worker.upload();
        worker.archive(0, 100, 200).close();

        Cleanup.of(worker.store, Map.of(setting, value), topic -> true).execute(step -> {}, Progress.NONE);

        assertThat(summary(worker.store, 0).firstOffset().orElseThrow()).isBetween(80L, 100L);
    }

    @Test
    void sheddingRecordsThatWereUploadedBeforeTheirFsyncLeavesNoNote() throws IOException {
        UploadingWorker worker = worker("worker", "local.retention.ms", "0");
        for (ArchivedRecord record : records(0, 0, 10)) {
            worker.append(record);
        }
        worker.partition.flush();
        worker.upload();
        worker.partition.sync();
        worker.clean();

        worker.archive(0, 10, 20).upload();
        worker.clean();

        assertThat(summary(bucket.path(), 0).notes()).isEmpty();
        assertThat(read(Query.allTopics(), bucket.path())).isEqualTo(records(0, 0, 20));
        assertThat(localRecords(worker)).isZero();
    }

    @Test
    void recordsThatComeInThePlaceOfUploadedOnesAfterAPowerCutStay() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        Path directory = worker.partition.directory().path();
        Map<Path, byte[]> durable = new HashMap<>();
        for (String name : List.of("manifest", "00000000000000000000.log")) {
            durable.put(directory.resolve(name), Files.readAllBytes(directory.resolve(name)));
        }
        worker.append(UploadingWorker.record(0, 10, 100));
        worker.partition.flush();
        worker.upload();
        worker.close();
        for (Map.Entry<Path, byte[]> file : durable.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }

        worker("worker", "local.retention.ms", "0").archive(1, 10, 11).clean();

        assertThat(localRecords(worker)).isEqualTo(11);
    }

    @Test
    void uploadedRecordMayGoBeforeItsFsyncWhichAFullDiskCannotWaitFor() throws IOException {
        UploadingWorker worker = worker("worker", "local.retention.ms", "0");
        worker.append(UploadingWorker.record(0, 0, 100));
        worker.partition.flush();
        worker.upload();

        assertThat(UploadState.deletableBelow(worker.partition.directory(), Optional.of(bucket.url)))
                .isEqualTo(1);
    }

    /** Recovery would make the last records durable, but it needs the room that only their segment can give. */
    @Test
    void fullDiskShedsASegmentWhoseUnsyncedEndIsUploaded() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        for (ArchivedRecord record : records(0, 10, 20)) {
            worker.append(record);
        }
        worker.partition.flush();
        worker.upload();
        Path full = dir.resolve("full");
        try (Stream<Path> files = Files.walk(worker.store)) {
            for (Path file : files.toList()) {
                Files.copy(file, full.resolve(worker.store.relativize(file)));
            }
        }

        StoreSettings settings =
                StoreSettings.parseAmong(Map.of("remote.url", bucket.url, "local.retention.ms", "0"), Set.of());
        try (StoreWriter store = StoreWriter.open(Disk.local(), InstantSource.system(), full, settings);
                BackgroundCleaner cleaner = new BackgroundCleaner(InstantSource.system())) {
            cleaner.cleanPaused(store, UploadingWorker.ORDERS);
        }

        assertThat(full.resolve("orders-0")).isDirectoryNotContaining("glob:**.log");
        worker("full").join().archive(0, 20, 30).upload();
        assertThat(inBucket()).isEqualTo(records(0, 0, 30));
        assertThat(notes(0)).isEmpty();
    }

    @Test
    void lostManifestTakesNeitherTheGuardNorWhatOnlyTheBucketHolds() throws IOException {
        UploadingWorker first = worker("first").archive(0, 5, 10);
        first.upload();
        worker("second").join().archive(0, 10, 50).upload();
        first.join().archive(0, 50, 60).close();
        Files.delete(first.store.resolve("orders-0/manifest"));
        Repair.plan(first.store, Map.of()).execute(step -> {});

        try (Archive archive = open(first.store);
                Replay replay = archive.replay(Query.allTopics().fromOffset(5))) {
            assertThat(replay.stream()).hasSize(15);
            assertThat(replay.isExact()).isFalse();
        }
        Cleanup.of(first.store, Map.of("retention.ms", "0"), topic -> true).execute(step -> {}, Progress.NONE);

        assertThat(read(Query.allTopics(), first.store, bucket.path())).isEqualTo(records(0, 5, 60));
    }

    @Test
    void compactionIsRefused() throws IOException {
        assertThatThrownBy(() -> worker("refused", "cleanup.policy", "compact"))
                .hasMessageContaining("remote.url cannot be used with the compact policy");

        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        worker.close();
        assertThatThrownBy(() -> Cleanup.of(worker.store, Map.of("retention.policy", "compact"), topic -> true)
                        .execute(step -> {}, Progress.NONE))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("never rewritten");
    }

    @Test
    void storeAloneSaysWhatOnlyTheBucketHolds() throws IOException {
        UploadingWorker worker = worker("worker", "local.retention.ms", "0").archive(0, 0, 100);
        worker.upload();
        worker.clean();
        worker.archive(0, 100, 120);

        assertThat(read(Query.allTopics().from(Instant.ofEpochSecond(100)), worker.store))
                .isEqualTo(records(0, 100, 120));
        assertThat(warnings).isEmpty();
        try (Archive archive = open(worker.store);
                Replay replay = archive.replay(Query.allTopics().from(Instant.ofEpochSecond(99)))) {
            assertThat(replay.stream()).hasSize(20);
            assertThat(replay.isExact()).isFalse();
            assertThat(archive.timeline(Query.allTopics(), ZoneOffset.UTC).isExact())
                    .isFalse();
        }
        assertThat(warnings)
                .isNotEmpty()
                .allMatch(warning ->
                        warning.contains("offsets 0 to 99 are only in the bucket") && warning.contains(bucket.url));
    }

    @Test
    void storeAndItsCheckpointSayWhatItSkipped() throws IOException {
        UploadingWorker first = worker("first").archive(0, 0, 10);
        first.upload();
        worker("second").join().archive(0, 10, 50).upload();
        first.join().archive(0, 50, 60);
        Checkpoint.create(first.store, dir.resolve("copy"));

        for (Path store : List.of(first.store, dir.resolve("copy"))) {
            warnings.clear();
            try (Archive archive = open(store)) {
                assertThat(archive.recordAt("orders", 0, 20)).isEmpty();
            }
            assertThat(warnings).singleElement().asString().contains("offsets 10 to 49 are only in the bucket");
            assertThat(store.resolve("backspool.properties")).hasContent("format.version=2");
        }
    }

    @Test
    void retentionGovernsTheBucketEvenOnceThePartitionIsQuiet() throws IOException {
        UploadingWorker worker = worker("worker", "retention.ms", "3600000", "local.retention.ms", "0");
        now.set(100_000);
        worker.archive(0, 0, 100).upload();
        worker.clean();
        now.set(3_000_000);
        worker.archive(0, 100, 3_000).upload();

        now.set(3_800_000);
        worker.upload(Purpose.RETENTION);

        assertThat(inBucket()).isEqualTo(records(0, 100, 3_000));
        assertThat(read(Query.allTopics(), worker.store))
                .as("with no word of what has expired")
                .hasSize(2_900);
        assertThat(worker("late").archive(0, 0, 200).upload().records())
                .as("expired records that come again")
                .isZero();
        assertThat(bucket.keys(".log")).hasSize(2);
        for (int hours = 0; hours < 2; hours++) {
            pass(Duration.ofHours(2));
            worker.upload(Purpose.RETENTION);
        }
        assertThat(bucket.keys(".log")).isEmpty();
        assertThat(worker("fresh").join().partition.lastOffset()).isEqualTo(2_999);
    }

    @Test
    void writerWithoutTheBucketLiftsTheGuard() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 100);
        worker.close();
        try (ArchiveWriter writer = ArchiveWriter.open(worker.store, Map.of())) {
            writer.append(UploadingWorker.record(0, 100, 100));
        }

        Cleanup.of(worker.store, Map.of("retention.ms", "0"), topic -> true).execute(step -> {}, Progress.NONE);

        assertThat(read(Query.allTopics(), worker.store)).isEmpty();
    }

    @Test
    void settingsOfABucketAreRefusedWhereNothingUploads() {
        assertThatThrownBy(() -> ArchiveWriter.open(dir, Map.of("remote.url", bucket.url)))
                .hasMessageContaining("backspool sync");
        assertThatThrownBy(() -> ArchiveWriter.open(dir, Map.of("local.retention.ms", "5")))
                .hasMessageContaining("has a remote.url, and none has");
    }
}
