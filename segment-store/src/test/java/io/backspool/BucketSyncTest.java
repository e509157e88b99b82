package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.snapshots.SnapshotLogReader;
import io.backspool.internal.snapshots.SnapshotLogWriter;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import io.backspool.model.Progress;
import io.backspool.model.Removal;
import io.backspool.model.SyncSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@link Bucket#sync} of stores that no connector uploads, into a directory. */
class BucketSyncTest extends BucketFixture {
    private Bucket backup() {
        return Bucket.at(dir.resolve("back up").toUri().toString());
    }

    private Path store(String name, Map<String, String> settings, List<ArchivedRecord> records) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve(name), settings)) {
            for (ArchivedRecord record : records) {
                writer.append(record);
            }
            writer.partition("empty", 3);
        }
        return dir.resolve(name);
    }

    @Test
    void uploadsWhatTheBucketLacksAndLeavesTheStoresFormat() throws IOException {
        Path store = store("store", Map.of("segment.bytes", "4096"), records(0, 0, 300));

        SyncSummary first = backup().sync(store);
        store("store", Map.of(), records(0, 300, 350));

        assertThat(first.records()).isEqualTo(300);
        assertThat(first.partitions()).isEqualTo(2);
        assertThat(backup().sync(store).records()).isEqualTo(50);
        assertThat(backup().sync(store).bytes()).isZero();
        assertThat(read(Query.allTopics(), backup().path())).isEqualTo(records(0, 0, 350));
        try (Archive archive = open(backup().path())) {
            assertThat(archive.partitions()).map(PartitionSummary::topic).containsExactly("empty", "orders");
        }
        assertThat(store.resolve("backspool.properties")).hasContent("format.version=1");
    }

    @Test
    void whatRetentionTookBetweenTwoSyncsIsAGap() throws IOException {
        Path store = store("store", Map.of(), records(0, 0, 100));
        backup().sync(store);
        store("store", Map.of(), records(0, 100, 200));
        Cleanup.of(store, Map.of("retention.ms", "0"), topic -> true).execute(step -> {}, Progress.NONE);
        store("store", Map.of(), records(0, 200, 210));

        backup().sync(store);

        assertThat(summary(backup().path(), 0).notes()).isEmpty();
        assertThat(notesOfOrders()).containsExactly(note(Note.Kind.GAP, 100, 199));
    }

    @Test
    void retentionIsOnlyPlannedUnlessExpiryIsAskedFor() throws IOException {
        Path store = store("store", Map.of("segment.bytes", "2048"), records(0, 0, 300));
        Bucket limited = Bucket.at(backup().toString(), Map.of("retention.bytes", "4096"));

        List<Removal> plan = new ArrayList<>();
        List<Removal> done = new ArrayList<>();

        limited.sync(store);
        limited.planExpiry(topic -> true, plan::add);
        limited.expire(topic -> !topic.equals("orders"), done::add);
        backup().expire(topic -> true, done::add);

        long due = plan.stream().mapToLong(Removal::records).sum();
        assertThat(due).isBetween(1L, 299L);
        assertThat(done).isEmpty();
        assertThat(read(Query.allTopics(), backup().path())).isEqualTo(records(0, 0, 300));

        limited.expire(topic -> true, done::add);

        assertThat(done).isEqualTo(plan);
        assertThat(limited.sync(store).records()).isZero();
        assertThat(read(Query.allTopics(), backup().path())).isEqualTo(records(0, due, 300));
    }

    /** Has the next write of a catalog sent again, after it has taken effect and something else has happened. */
    private void loseTheAnswerOfTheNextCommit(IoRunnable meanwhile) {
        bucket.network = new MemoryStorage.Network() {
            @Override
            public <T> T call(String method, String key, IoCallable<T> effect) throws IOException {
                if (method.equals("putIf") && key.endsWith("/catalog")) {
                    bucket.network = MemoryStorage.Server.RELIABLE;
                    effect.call();
                    meanwhile.run();
                }
                return effect.call();
            }
        };
    }

    @Test
    void expiryReportsWhatWentThoughAnUploadOvertookItsAnswer() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        worker.upload();
        loseTheAnswerOfTheNextCommit(() -> worker.archive(0, 10, 11).upload());
        List<Removal> done = new ArrayList<>();

        Bucket.at(bucket.url, Map.of("retention.bytes", "0")).expire(topic -> true, done::add);

        assertThat(done.stream().mapToLong(Removal::records).sum())
                .isEqualTo(11 - inBucket().size());
        assertThat(done).first().extracting(Removal::firstOffset).isEqualTo(0L);
    }

    @Test
    void expiryDoesNotStartACatalogAgainThatIsDeletedMeanwhile() throws IOException {
        worker("worker").archive(0, 0, 10).upload();
        loseTheAnswerOfTheNextCommit(() -> bucket.objects.keySet().removeIf(key -> key.endsWith("/catalog")));

        Bucket.at(bucket.url, Map.of("retention.bytes", "0")).expire(topic -> true, step -> {});

        assertThat(bucket.keys("/catalog")).isEmpty();
    }

    @Test
    void expiryGoesOnAfterALostRaceAndHasReportedWhatWentWhenItFails() throws IOException {
        Path store = store("store", Map.of(), records(0, 0, 10));
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.append(ArchivedRecord.builder("payments", 0).timestamp(1).build());
        }
        Bucket remote = Bucket.at(bucket.url, Map.of("retention.ms", "0"));
        remote.sync(store);
        Path ahead = store("ahead", Map.of(), records(0, 0, 20));
        AtomicBoolean raced = new AtomicBoolean();
        bucket.network = new MemoryStorage.Network() {
            @Override
            public <T> T call(String method, String key, IoCallable<T> effect) throws IOException {
                if (method.equals("putIf") && key.contains("orders-0/catalog") && !raced.getAndSet(true)) {
                    remote.sync(ahead);
                } else if (key.contains("payments-0/catalog")) {
                    throw new IOException("The bucket is away.");
                }
                return effect.call();
            }
        };
        List<Removal> done = new ArrayList<>();

        assertThatThrownBy(() -> remote.expire(topic -> true, done::add)).hasMessageContaining("away");

        assertThat(done).map(Removal::records).containsExactly(20L);
    }

    @Test
    void namesWhatItLeavesOut() throws IOException {
        backup().sync(store("first", Map.of(), records(0, 0, 10)));

        assertThat(backup().sync(store("other", Map.of(), records(1, 0, 10))).problems())
                .singleElement()
                .asString()
                .contains("set aside");
        assertThat(backup().sync(store("compacted", Map.of("cleanup.policy", "compact"), records(0, 0, 20)))
                        .problems())
                .anyMatch(problem -> problem.startsWith("orders-0 is not uploaded"));
        assertThat(read(Query.allTopics(), backup().path())).isEqualTo(records(0, 0, 10));
    }

    @Test
    void readersAndUploadsNoticeThatACatalogsFolderIsGone() throws IOException {
        Path store = store("store", Map.of(), records(0, 0, 10));
        backup().sync(store);
        Files.move(dir.resolve("back up/catalogs/orders-0"), dir.resolve("gone"));

        assertThatThrownBy(() -> read(Query.allTopics(), backup().path()))
                .hasMessageContaining("orders-0/catalog was deleted");
        assertThat(backup().sync(store).problems()).singleElement().asString().contains("orders-0/catalog was deleted");
    }

    @Test
    void verifyNoticesAPartitionUntilItsObjectsAreGoneToo() throws IOException {
        backup().sync(store("store", Map.of(), records(0, 0, 10)));
        Files.move(dir.resolve("back up/catalogs/orders-0"), dir.resolve("catalog"));
        Files.move(dir.resolve("back up/catalogs/ids/orders-0"), dir.resolve("ids"));

        assertThat(verify(backup().path())).singleElement().asString().contains("orders-0/catalog was deleted");
        Files.move(dir.resolve("back up/segments/orders-0"), dir.resolve("segments"));
        assertThat(verify(backup().path())).isEmpty();
    }

    @Test
    void storeAndBucketAreNotTakenForEachOther() throws IOException {
        Path store = store("store", Map.of(), records(0, 0, 10));
        Bucket itself = Bucket.at(store.toUri().toString());
        backup().sync(store);

        assertThatThrownBy(() -> itself.sync(store)).hasMessageContaining("holds a store's own files");
        assertThatThrownBy(() -> open(itself.path())).hasMessageContaining("Name a store by its local path");
        assertThatThrownBy(() -> open(dir.resolve("back up"))).hasMessageContaining("name " + backup());
    }

    @Test
    void segmentOfSnapshotsStaysOneObjectAndExpiresWithItsOriginal() throws IOException {
        Path store = dir.resolve("store");
        try (SnapshotLogWriter log = SnapshotLogWriter.open(Disk.local(), store, "test")) {
            for (int poll = 0; poll < 30; poll++) {
                if (poll % 10 == 0) {
                    log.roll();
                }
                log.append(poll, List.of(new byte[] {(byte) poll}));
                backup().sync(store);
            }
            log.deleteBefore(10, 10);
        }
        backup().sync(store);
        Checkpoint.create(backup().path(), dir.resolve("home"));

        for (Path copy : List.of(backup().path(), dir.resolve("home"))) {
            try (Archive archive = open(copy)) {
                assertThat(SnapshotLogReader.allOf(archive).get(0).segments())
                        .containsExactly(
                                new SnapshotLogReader.Span(10, 19, 10), new SnapshotLogReader.Span(20, 29, 20));
            }
        }
    }

    @Test
    void snapshotsThatARepairHasCutAreUploadedWithoutOverlap() throws IOException {
        Path store = dir.resolve("store");
        try (SnapshotLogWriter log = SnapshotLogWriter.open(Disk.local(), store, "test")) {
            for (int poll = 0; poll < 9; poll++) {
                log.append(poll, List.of(new byte[] {(byte) poll}));
            }
            backup().sync(store);
            log.append(9, List.of(new byte[] {9}));
        }
        Path file;
        try (Stream<Path> files = Files.walk(store)) {
            file = files.filter(path -> path.toString().endsWith(".log"))
                    .findFirst()
                    .orElseThrow();
        }
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2 - 1] ^= 1;
        Files.write(file, bytes);
        Repair.plan(store, Map.of()).execute(step -> {});

        assertThat(backup().sync(store).problems()).isEmpty();

        assertThat(read(Query.topics(SnapshotTopic.NAME), backup().path())).hasSize(10);
    }

    /** A power cut takes records that had been uploaded before their fsync, and others come at their offsets. */
    @Test
    void recordsThatReplaceUnsyncedOnesAreNotTakenForUploaded() throws IOException {
        Path store = store("store", Map.of(), records(0, 0, 10));
        Path log = store.resolve("orders-0/00000000000000000000.log");
        Path manifest = store.resolve("orders-0/manifest");
        byte[] durableLog = Files.readAllBytes(log);
        byte[] durableManifest;
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.append(UploadingWorker.record(0, 10, 100));
            writer.flush();
            durableManifest = Files.readAllBytes(manifest);
            assertThat(backup().sync(store).records()).isEqualTo(11);
        }
        Files.write(log, durableLog);
        Files.write(manifest, durableManifest);
        store("store", Map.of(), records(1, 10, 12));

        assertThat(backup().sync(store).problems()).singleElement().asString().contains("from offset 10 on");
    }

    @Test
    void storeThatRetentionHasEmptiedLeavesAGapAtTheEnd() throws IOException {
        Path store = store("store", Map.of(), records(0, 0, 100));
        backup().sync(store);
        store("store", Map.of(), records(0, 100, 200));
        Cleanup.of(store, Map.of("retention.ms", "0"), topic -> true).execute(step -> {}, Progress.NONE);

        backup().sync(store);

        assertThat(notesOfOrders()).containsExactly(note(Note.Kind.GAP, 100, 199));
    }

    @Test
    void storeWhoseLastSegmentWasLostAndRepairedIsUploaded() throws IOException {
        Path store = store("store", Map.of("segment.bytes", "2048"), records(0, 0, 100));
        Path last;
        try (Stream<Path> files = Files.list(store.resolve("orders-0"))) {
            last = files.filter(file -> file.toString().endsWith(".log"))
                    .max(Path::compareTo)
                    .orElseThrow();
        }
        long lostFrom = Long.parseLong(last.getFileName().toString().replace(".log", ""));
        Files.delete(last);
        Repair.plan(store, Map.of()).execute(step -> {});

        backup().sync(store);

        assertThat(read(Query.allTopics(), backup().path())).isEqualTo(records(0, 0, lostFrom));
        assertThat(notesOfOrders()).containsExactly(note(Note.Kind.GAP, lostFrom, 99));
    }

    private List<Note> notesOfOrders() throws IOException {
        try (Archive archive = open(backup().path())) {
            return archive.partitions(Query.topics("orders")).get(0).notes();
        }
    }
}
