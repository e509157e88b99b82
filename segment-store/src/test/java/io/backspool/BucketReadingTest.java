package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.upload.Uploader;
import io.backspool.model.BadInputException;
import io.backspool.model.DamageException;
import io.backspool.model.Finding;
import io.backspool.model.Note;
import io.backspool.model.Order;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A bucket read as a store: what it answers, what that costs, and what it does about faults. */
class BucketReadingTest extends BucketFixture {
    private static final int RECORDS = 12_000;

    /** About 12 MB in three objects. A record's time is its offset in seconds. */
    private UploadingWorker fill(String... settings) throws IOException {
        UploadingWorker worker = worker("worker", settings);
        for (int offset = 0; offset < RECORDS; offset++) {
            worker.append(UploadingWorker.record(0, offset, 1_000));
            if (offset == 9_000 || offset == 11_900 || offset == RECORDS - 1) {
                worker.verify();
                worker.upload();
            }
        }
        bucket.requests.clear();
        return worker;
    }

    private static Query window(long from, long to) {
        return Query.allTopics().from(Instant.ofEpochSecond(from)).to(Instant.ofEpochSecond(to));
    }

    @Test
    void answersAsItsStoreDoes() throws IOException {
        Path store = fill("index.format", "zoned-keys").store;
        Random random = new Random(1);
        List<Query> queries =
                new ArrayList<>(List.of(Query.allTopics(), Query.allTopics().lastPerKey()));
        for (int i = 0; i < 12; i++) {
            int from = random.nextInt(RECORDS);
            queries.add(window(from, from + random.nextInt(1, 4_000)).order(Order.values()[i % 3]));
            queries.add(Query.allTopics().key(("key-" + from).getBytes(UTF_8)));
        }
        try (Archive local = open(store);
                Archive remote = open(bucket.path());
                Archive both = open(store, bucket.path())) {
            for (Query query : queries) {
                for (Archive archive : List.of(remote, both)) {
                    try (Replay expected = local.replay(query);
                            Replay found = archive.replay(query)) {
                        assertThat(found.stream().toList())
                                .isEqualTo(expected.stream().toList());
                    }
                    assertThat(archive.timeline(query, ZoneOffset.UTC))
                            .isEqualTo(local.timeline(query, ZoneOffset.UTC));
                }
            }
            assertThat(remote.recordAt("orders", 0, 5_000)).hasValue(UploadingWorker.record(0, 5_000, 1_000));
            assertThat(remote.offsetAt("orders", 0, Instant.ofEpochSecond(7_000)))
                    .hasValue(7_000);
            assertThat(remote.partitions().get(0).store()).hasToString(bucket.url);
        }
        assertThat(warnings).isEmpty();
        assertThat(bucket.requests).as("with no write").allMatch(request -> request.matches("(get|range|list) .*"));
    }

    @Test
    void objectsThatWereIndexedWithoutDecodingAreExactWithLateAndUntimedRecords() throws IOException {
        UploadingWorker worker = worker("worker", "segment.bytes", "3000000");
        Random random = new Random(2);
        for (int offset = 0; offset < 40_000; offset++) {
            long late = random.nextInt(500) == 0 ? random.nextInt(offset + 1) : 0;
            byte[] value = new byte[1_000];
            random.nextBytes(value);
            worker.partition.append(
                    offset,
                    offset == 20_000 ? -1 : 1_000 * (offset - late),
                    TimestampType.CREATE,
                    null,
                    value,
                    List.of());
            if (random.nextInt(2_500) == 0 || offset == 39_999) {
                worker.verify();
                worker.upload();
            }
        }

        assertThat(verify(bucket.path())).isEmpty();
        for (int i = 0; i < 20; i++) {
            int from = random.nextInt(40_000);
            assertThat(read(window(from, from + 50), bucket.path()))
                    .isEqualTo(read(window(from, from + 50), worker.store));
        }
        assertThat(read(Query.allTopics(), bucket.path()).equals(read(Query.allTopics(), worker.store)))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"4000, 4001, 4", "8999, 9003, 6", "11950, 11951, 3", "20000, 20001, 2"})
    void windowTakesAFewRequests(long from, long to, int requests) throws IOException {
        fill();

        assertThat(read(window(from, to), bucket.path())).hasSize(from < RECORDS ? (int) (to - from) : 0);

        assertThat(bucket.requests).hasSize(requests);
    }

    @Test
    void scanFetchesEachByteOnceInLargeRangesAndNoIndex() throws IOException {
        fill();

        assertThat(inBucket()).hasSize(RECORDS);

        assertThat(bucket.requests)
                .filteredOn(request -> request.startsWith("range"))
                .hasSizeBetween(3, 5)
                .noneMatch(request -> request.endsWith(".indexes"));
    }

    @Test
    void followerAndCursorSeeEachRecordOnceAcrossMerges() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        worker.upload();
        Query resumed = Query.allTopics().cursor(dir.resolve("cursor"));
        try (Archive archive = open(bucket.path());
                Replay replay = archive.replay(resumed)) {
            assertThat(replay.stream()).hasSize(10);
            replay.commit();
        }
        try (Archive archive = open(bucket.path());
                Replay follower = archive.replay(Query.allTopics().follow().limit(200))) {
            for (int from = 10; from < 200; from += 10) {
                worker.archive(0, from, from + 10).upload();
            }
            assertThat(follower.stream().toList()).isEqualTo(records(0, 0, 200));
        }

        assertThat(read(resumed, bucket.path())).isEqualTo(records(0, 10, 200));
        assertThat(warnings).isEmpty();
    }

    @Test
    void readerThatFindsAnObjectGoneReadsTheCatalogAgain() throws IOException {
        UploadingWorker worker = worker("worker");
        for (int from = 0; from < 70; from += 10) {
            worker.archive(0, from, from + 10).upload();
        }
        try (Archive archive = open(bucket.path());
                Replay replay = archive.replay(Query.allTopics())) {
            worker.archive(0, 70, 80).upload();
            pass(Duration.ofHours(2));
            worker.upload(Uploader.Purpose.RETENTION);
            assertThat(bucket.keys(".log")).hasSize(1);

            assertThat(replay.stream().toList()).isEqualTo(records(0, 0, 70));
            assertThat(replay.isExact()).isTrue();
        }
    }

    @Test
    void bitThatIsFlippedOnItsWayIsFetchedAgain() throws IOException {
        worker("worker").archive(0, 0, 1_000).upload();
        bucket.flips.set(2);
        try (Archive archive = open(bucket.path())) {
            assertThat(archive.partitions().get(0).records()).isEqualTo(1_000);
            bucket.flips.set(1);
            try (Replay replay = archive.replay(Query.allTopics())) {
                assertThat(replay.stream().toList()).isEqualTo(records(0, 0, 1_000));
            }
        }
        assertThat(bucket.flips).hasValue(0);
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"flipped", "cut", "deleted"})
    void damagedObjectIsNamedByReplayVerifyAndCheckpoint(String fault) throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 1_000);
        worker.upload();
        worker.archive(0, 1_000, 1_010).upload();
        String key = bucket.keys(".log").get(0);
        byte[] log = bucket.objects.get(key);
        switch (fault) {
            case "flipped" -> log[log.length / 2] ^= 1;
            case "cut" -> bucket.objects.put(key, Arrays.copyOf(log, log.length / 2));
            default -> bucket.objects.remove(key);
        }

        assertThatThrownBy(this::inBucket)
                .isInstanceOf(DamageException.class)
                .hasMessageContaining(bucket.url + "/" + key);
        assertThat(verify(bucket.path())).singleElement().asString().contains(key);
        assertThat(Checkpoint.create(bucket.path(), dir.resolve("home")).problems())
                .singleElement()
                .asString()
                .contains(key);
        assertThat(summary(dir.resolve("home"), 0).notes())
                .singleElement()
                .extracting(Note::kind)
                .isEqualTo(Note.Kind.GAP);
        assertThat(read(Query.allTopics(), dir.resolve("home"))).endsWith(UploadingWorker.record(0, 1_009, 100));
    }

    @Test
    void damagedIndexCostsAScan() throws IOException {
        fill();
        bucket.objects.get(bucket.keys(".indexes").get(0))[10] ^= 1;

        assertThat(read(window(4_000, 4_010), bucket.path())).hasSize(10);

        assertThat(warnings).singleElement().asString().contains(".indexes fails its checksum");
        assertThat(verify(bucket.path()))
                .singleElement()
                .extracting(Finding::kind)
                .isEqualTo(Finding.Kind.INDEX);
    }

    @ParameterizedTest
    @ValueSource(strings = {"was deleted", "is corrupt"})
    void lostCatalogIsDamageAndNotAnEmptyPartition(String fault) throws IOException {
        worker("worker").archive(0, 0, 10).upload();
        String key = bucket.keys("/catalog").get(0);
        bucket.objects.compute(key, (same, bytes) -> fault.equals("was deleted") ? null : Arrays.copyOf(bytes, 20));

        assertThatThrownBy(this::inBucket).isInstanceOf(DamageException.class).hasMessageContaining(key + " " + fault);
        assertThat(verify(bucket.path())).hasSize(1);
    }

    @Test
    void bucketThatGoesAwayFailsAReplayAndNotTheNextOne() throws IOException {
        fill();
        try (Archive archive = open(bucket.path())) {
            archive.partitions();
            bucket.network = MemoryStorage.Server.DOWN;
            assertThatThrownBy(() -> archive.recordAt("orders", 0, 5))
                    .isInstanceOf(IOException.class)
                    .hasMessage("The bucket is away.");

            bucket.network = MemoryStorage.Server.RELIABLE;
            assertThat(archive.recordAt("orders", 0, 5)).isPresent();
        }
    }

    @Test
    void checkpointIsAStoreThatTakesAppends() throws IOException {
        UploadingWorker worker = fill("index.format", "zoned-keys");
        new TopicIdLabel("first", 100).write(worker.partition.directory());
        worker.partition.startGeneration(2);
        worker.archive(1, 0, 10).note(Note.Kind.GAP, 10, 11);
        worker.upload();
        Path home = dir.resolve("home");

        assertThat(Checkpoint.create(bucket.path(), home).records()).isEqualTo(RECORDS + 10);

        assertThat(read(Query.allTopics(), home)).isEqualTo(read(Query.allTopics(), worker.store));
        assertThat(verify(home)).isEmpty();
        assertThat(summary(home, 0).topicId()).hasValue("first");
        assertThat(summary(home, 2).notes()).containsExactly(note(Note.Kind.GAP, 10, 11));
        assertThat(home.resolve("orders-0/00000000000000000000.keyindex")).exists();
        assertThat(home.resolve("backspool.properties")).hasContent("format.version=1");
        assertThat(worker("home").join().archive(1, 12, 20).upload().records()).isEqualTo(8);
    }

    @Test
    void emptyBucketAndBadUrlsAreRefusedWithoutEchoingSecrets() {
        assertThatThrownBy(() -> open(bucket.path()))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("holds no Backspool archive");
        assertThatThrownBy(() -> Bucket.at("gs://bucket")).hasMessageContaining("Found: file, memory");
        assertThatThrownBy(() -> Bucket.at("/mnt/backup")).hasMessageContaining("is not a URL");
        for (String url : List.of(
                "s3://key:secret@bucket/x",
                "s3://key:se/secret@bucket",
                "s3://key:/secret@bucket",
                "s3://key:7/secret@bucket",
                "s3:/key:secret@bucket",
                "s3://bucket/x?token=secret")) {
            assertThatThrownBy(() -> Bucket.at(url))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageNotContaining("secret");
        }
        assertThatThrownBy(() -> ArchiveWriter.open(bucket.path(), Map.of())).hasMessageContaining("is a URL");
    }
}
