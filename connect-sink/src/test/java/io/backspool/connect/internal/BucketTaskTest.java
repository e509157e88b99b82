package io.backspool.connect.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Bucket;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A task with a {@code remote.url} that is a directory. */
class BucketTaskTest extends TaskFixture {
    @TempDir
    Path elsewhere;

    private Bucket bucket() {
        return Bucket.at(elsewhere.resolve("mount/bucket").toUri().toString());
    }

    private void startUploading() {
        startUploading(Map.of());
    }

    private void startUploading(Map<String, String> more) {
        Map<String, String> settings = new HashMap<>(more);
        settings.putAll(Map.of("name", "bucket", "remote.url", bucket().toString(), "remote.upload.interval.ms", "20"));
        start(settings, P0);
    }

    private void mount() throws IOException {
        Files.createDirectory(elsewhere.resolve("mount"));
    }

    /** Puts the records that {@link #records} makes below an offset into the bucket, as another worker would. */
    private void upload(Bucket bucket, long end) throws IOException {
        upload(bucket, range(end));
    }

    private void upload(Bucket bucket, List<Long> offsets) throws IOException {
        Path other = elsewhere.resolve("other");
        try (ArchiveWriter writer = ArchiveWriter.open(other, Map.of())) {
            for (long offset : offsets) {
                writer.partition("orders", 0)
                        .append(offset, 100 + offset, TimestampType.CREATE, null, "a".getBytes(UTF_8), List.of());
            }
        }
        bucket.sync(other);
    }

    private static long metric(String bean, String attribute) throws JMException {
        return (Long) ManagementFactory.getPlatformMBeanServer()
                .getAttribute(new ObjectName("io.backspool:connector=bucket," + bean), attribute);
    }

    private void tick() {
        now.addAndGet(AssignedPartitions.TICK_MILLIS);
        task.put(List.of());
    }

    private void awaitUploadOf(long offset) {
        await().until(() -> {
            now.addAndGet(20);
            return metric("type=partition,topic=orders,partition=0", "uploaded-offset") == offset;
        });
    }

    private List<Long> inBucket() throws IOException {
        try (Archive archive = Archive.open(bucket().path());
                Replay replay = archive.replay(Query.allTopics())) {
            return replay.stream().map(ArchivedRecord::offset).toList();
        }
    }

    @Test
    void emptyStoreChecksTheBucketsRecordsAndGoesOnAfterThem() throws IOException {
        mount();
        upload(bucket(), 50);

        startUploading();
        consume(P0, "a", 60);
        task.stop();

        assertThat(offsets(Query.allTopics())).isEqualTo(range(60).subList(50, 60));
        assertThat(notes()).isEmpty();
        assertThat(inBucket()).as("with what a stopping task has uploaded").isEqualTo(range(60));
    }

    @Test
    void stoppingTaskUploadsWhatCameDuringAnUpload() throws Exception {
        mount();
        startUploading();
        consume(P0, "a", 1);
        for (int offset = 1; offset < 300; offset++) {
            now.addAndGet(20);
            task.put(records(P0, "a", offset, offset + 1));
        }

        task.stop();

        assertThat(inBucket()).isEqualTo(range(300));
    }

    @Test
    void archivingGoesOnWhileTheBucketIsAwayAndTheMetricsShowIt() throws Exception {
        startUploading();
        consume(P0, "a", 10);
        now.addAndGet(90_000);

        assertThat(commit(P0, 10).get(P0).offset()).isEqualTo(10);
        assertThat(metric("type=store", "upload-lag-ms")).isEqualTo(90_000);
        assertThat(metric("type=store", "upload-errors-total")).isPositive();

        mount();
        awaitUploadOf(9);
        assertThat(metric("type=store", "upload-lag-ms")).isZero();
        assertThat(inBucket()).isEqualTo(range(10));
    }

    @Test
    void taskThatStartedWithoutItsBucketSkipsAheadOnceThatIsBack() throws IOException {
        Path unmounted = Files.createDirectory(elsewhere.resolve("unmounted"));
        upload(Bucket.at(unmounted.resolve("bucket").toUri().toString()), 500);
        startUploading();
        consume(P0, "a", 10);

        Files.move(unmounted, elsewhere.resolve("mount"));
        await().pollInSameThread().until(() -> {
            tick();
            return seeks.containsKey(P0);
        });
        consume(P0, "a", 510);
        task.stop();

        assertThat(offsets(Query.allTopics())).hasSize(20);
        assertThat(inBucket()).isEqualTo(range(510));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void newRecordInAHoleOfTheBucketIsNoted(boolean away) throws IOException {
        mount();
        upload(bucket(), List.of(0L, 1L, 2L, 7L, 8L));
        startUploading();
        List<SinkRecord> source = source(0, 1, 2, 5, 12);
        poll(source);
        if (away) {
            Files.move(elsewhere.resolve("mount"), elsewhere.resolve("unmounted"));
        }

        consume(source);

        assertThat(notes()).singleElement().satisfies(BucketTaskTest::doubtsOffsetFive);
        assertThat(offsets(Query.allTopics())).containsExactly(12L);
    }

    @Test
    void newRecordInAHoleFromBeforeAnotherWorkersTurnIsNoted() throws IOException {
        mount();
        startUploading();
        consume(source(0, 1, 2, 7));
        task.stop();
        upload(bucket(), List.of(0L, 1L, 2L, 7L, 8L));
        startUploading();

        consume(source(0, 1, 2, 5, 12));

        assertThat(notes()).singleElement().satisfies(BucketTaskTest::doubtsOffsetFive);
    }

    @Test
    void newRecordInAHoleIsNotedThoughItsSegmentLeavesTheDiskDuringTheCheck() throws IOException {
        mount();
        upload(bucket(), 3);
        for (int turn = 0; turn < 2; turn++) {
            startUploading();
            consume(source(0, 1, 2, 3, 7, 8));
            task.stop();
        }
        startUploading(Map.of("local.retention.ms", "1000200", "retention.check.interval.ms", "50"));
        poll(source(0, 1, 2, 3, 5, 12));
        poll(source(0, 1, 2, 3));
        now.addAndGet(500);
        await().ignoreExceptions().until(() -> offsets(Query.allTopics()).isEmpty());

        task.put(source(5, 12));

        assertThat(notes()).singleElement().satisfies(BucketTaskTest::doubtsOffsetFive);
    }

    @Test
    void compactionOfTheBucketsLastRecordsLeavesNoNote() throws IOException {
        mount();
        upload(bucket(), List.of(0L, 1L, 2L, 7L, 8L));
        startUploading();

        consume(source(0, 2, 12));

        assertThat(notes()).isEmpty();
        assertThat(offsets(Query.allTopics())).containsExactly(12L);
    }

    @Test
    void recordThatTheBucketHasExpiredLeavesNoNote() throws IOException {
        mount();
        upload(bucket(), List.of(0L, 1L, 2L, 7L, 8L));
        startUploading();
        consume(source(0, 1, 2, 7, 8, 9));
        task.stop();
        Bucket.at(bucket().toString(), Map.of("retention.ms", "1")).expire(topic -> true, removal -> {});
        startUploading();

        consume(source(1, 9, 12));

        assertThat(notes()).isEmpty();
        assertThat(offsets(Query.allTopics())).containsExactly(9L, 12L);
    }

    private static void doubtsOffsetFive(Note note) {
        assertThat(note.kind()).isEqualTo(Note.Kind.UNVERIFIED_JOIN);
        assertThat(5L).isBetween(note.firstOffset(), note.lastOffset());
    }

    private static List<SinkRecord> source(long... offsets) {
        return LongStream.of(offsets)
                .mapToObj(offset -> records(P0, "a", offset, offset + 1).get(0))
                .toList();
    }

    private static List<SinkRecord> from(long offset, List<SinkRecord> source) {
        return source.stream().filter(record -> record.kafkaOffset() >= offset).toList();
    }

    /** Delivers one poll, from where the task has last sought. */
    private void poll(List<SinkRecord> source) {
        task.put(from(seeks.remove(P0), source));
    }

    private void consume(List<SinkRecord> source) {
        consume(P0, offset -> from(offset, source));
    }

    @Test
    void unfitBucketFailsTheTask() {
        assertThatThrownBy(() -> start(Map.of("remote.url", store.toUri().toString()), P0))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("holds a store's own files");
    }

    @ParameterizedTest
    @CsvSource({
        "resume.from, group, resume.from=group cannot be used with remote.url",
        "cleanup.policy, compact, cannot be used with the compact policy",
        "remote.s3.bucket, backups, is not a setting",
        "remote.url, s3:///, cannot be used"
    })
    void whatDoesNotGoWithABucketIsRefusedBeforeAnythingIsWritten(String name, String value, String message) {
        Map<String, String> settings =
                new HashMap<>(Map.of("remote.url", bucket().toString(), "store.dir", store.toString()));
        settings.put(name, value);

        assertThat(new ConnectorValidator(settings).validate().configValues())
                .flatMap(result -> result.errorMessages())
                .anyMatch(error -> error.contains(message));
        assertThatThrownBy(() -> task.start(settings))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining(message);
        assertThat(store).isEmptyDirectory();
    }

    @Test
    void settingsOfS3WithoutAUrlAreRefused() {
        assertThatThrownBy(() -> start(Map.of("remote.s3.region", "eu-west-1"), P0))
                .hasMessageContaining("no topic has a remote.url");
    }

    @Test
    void overrideKeepsATopicOutOfTheBucket() throws IOException {
        mount();
        start(
                Map.of(
                        "remote.url",
                        bucket().toString(),
                        "override.own.topics.regex",
                        "orders",
                        "override.own.remote.url",
                        "",
                        "override.own.cleanup.policy",
                        "compact"),
                P0);
        consume(P0, "a", 10);
        task.stop();

        assertThat(offsets(Query.allTopics())).hasSize(10);
        assertThat(elsewhere.resolve("mount")).isEmptyDirectory();
    }
}
