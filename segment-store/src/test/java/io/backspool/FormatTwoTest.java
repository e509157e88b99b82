package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every release must read and extend the committed bucket, and the store of format version 2 that has left offsets 0 to 29
 * of its second generation to it. Never write them again: they stand for what users have.
 */
class FormatTwoTest {
    private static final Path SAMPLE = Path.of("src/test/resources/format-2");

    private final MemoryStorage.Server bucket = new MemoryStorage.Server("format-2");
    private Path store;

    @BeforeEach
    void copyTheSample(@TempDir Path directory) throws IOException {
        store = SampleStores.copy(SAMPLE.resolve("store"), directory.resolve("store"));
        Path objects = SAMPLE.resolve("bucket");
        try (Stream<Path> files = Files.walk(objects)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                bucket.objects.put(objects.relativize(file).toString(), Files.readAllBytes(file));
            }
        }
    }

    @AfterEach
    void closeTheBucket() {
        bucket.close();
    }

    private static List<Long> replay(Query query, List<String> warnings, Path... stores) throws IOException {
        try (Archive archive = Archive.open(List.of(stores), warnings::add);
                Replay replay = archive.replay(query)) {
            return replay.stream().map(ArchivedRecord::timestamp).toList();
        }
    }

    @Test
    void bucketReplaysWholeWithItsIndexesNotesAndTopicIds() throws IOException {
        List<String> warnings = new ArrayList<>();
        Query first = Query.allTopics().generation(0);

        assertThat(replay(first, warnings, bucket.path())).isEqualTo(BucketFixture.timestamps(0, 0, 300));
        assertThat(warnings).singleElement().asString().contains("doubtful records at offsets 290 to 299");
        assertThat(replay(
                        first.from(Instant.ofEpochSecond(150)).to(Instant.ofEpochSecond(153)), warnings, bucket.path()))
                .isEqualTo(BucketFixture.timestamps(0, 150, 153));
        try (Archive archive = Archive.open(bucket.path())) {
            assertThat(archive.verify().findings()).isEmpty();
            assertThat(archive.partitions())
                    .map(summary -> summary.topicId().orElseThrow())
                    .containsExactly("first", "second");
        }
    }

    @Test
    void storeKnowsWhatOnlyTheBucketHolds() throws IOException {
        List<String> warnings = new ArrayList<>();
        Query second = Query.allTopics().generation(1);

        assertThat(replay(second, warnings, store, bucket.path())).isEqualTo(BucketFixture.timestamps(1, 0, 50));
        assertThat(warnings).isEmpty();
        assertThat(replay(second, warnings, store)).isEqualTo(BucketFixture.timestamps(1, 30, 50));
        assertThat(warnings).singleElement().asString().contains("offsets 0 to 29 are only in the bucket");
    }

    @Test
    void storeGoesOnUploadingWhereItStopped() throws IOException {
        try (UploadingWorker worker = new UploadingWorker(
                store, bucket.url, InstantSource.fixed(Instant.ofEpochSecond(1_000_000)), Map.of())) {
            assertThat(worker.archive(1, 50, 60).upload().records()).isEqualTo(20);
        }

        assertThat(bucket.requests).as("with no comparison").noneMatch(request -> request.startsWith("range"));
        assertThat(replay(Query.allTopics().generation(1), new ArrayList<>(), bucket.path()))
                .isEqualTo(BucketFixture.timestamps(1, 0, 60));
    }
}
