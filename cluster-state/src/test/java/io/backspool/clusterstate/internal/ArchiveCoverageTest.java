package io.backspool.clusterstate.internal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.IngestStore;
import io.backspool.internal.ingest.SourcePosition;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveCoverageTest {
    @TempDir
    Path dir;

    /** Fills a generation of {@code orders-0} up to an offset, with records of one second. An empty ID is none. */
    private Path fill(String name, int generation, String id, long end, long second) throws IOException {
        Path store = dir.resolve(name);
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.append(ArchivedRecord.builder("orders", 0)
                    .generation(generation)
                    .offset(end - 1)
                    .timestamp(second * 1000)
                    .build());
        }
        if (!id.isEmpty()) {
            new TopicIdLabel(id, -1)
                    .write(StoreDirectory.open(Disk.local(), store)
                            .generation(new TopicPartition("orders", 0), generation));
        }
        return store;
    }

    private static Snapshot snapshot(long second, String id, long start, long recordsEnd) {
        TopicState.Offsets offsets = new TopicState.Offsets(start, recordsEnd, recordsEnd + 3);
        return new Snapshot(
                Instant.ofEpochSecond(second),
                "cluster",
                Map.of("orders", new TopicState(id, 1, Map.of(), List.of(offsets))),
                List.of());
    }

    /** Where the archive ends in the snapshot's life of the topic, unless it has caught up; -1 if it lacks that life. */
    private static OptionalLong behind(Snapshot snapshot, Path... stores) throws IOException {
        TopicState topic = requireNonNull(snapshot.topics().get("orders"));
        try (Archive archive = Archive.open(Stream.of(stores).toList(), warning -> {})) {
            ArchiveCoverage coverage = ArchiveCoverage.of(archive);
            OptionalInt generation = coverage.generation("orders", 0, topic.id(), snapshot.time());
            return coverage.hasCaughtUp(
                            "orders", 0, topic.id(), topic.partitions().get(0), snapshot.time())
                    ? OptionalLong.empty()
                    : OptionalLong.of(generation.isEmpty() ? -1 : coverage.end("orders", 0, generation.getAsInt()));
        }
    }

    @Test
    void markersAndTrimmedRecordsAreNotWaitedForAndTheFurthestStoreCounts() throws IOException {
        Path store = fill("store", 0, "", 10, 1);

        assertThat(behind(snapshot(5, "A", 0, 10), store)).isEmpty();
        assertThat(behind(snapshot(5, "A", 20, 20), store)).isEmpty();
        assertThat(behind(snapshot(5, "A", 0, 11), store)).hasValue(10);
        assertThat(behind(snapshot(5, "A", 0, 11), store, fill("other", 0, "", 11, 1)))
                .isEmpty();
    }

    @Test
    void filteredRecordsAreNotWaitedFor() throws IOException {
        Path store = fill("store", 0, "", 10, 1);
        try (IngestStore sink =
                IngestStore.LOCAL.open(InstantSource.system(), store, new IngestStore.Config(Map.of(), Set.of()))) {
            sink.open("orders", 0, record -> {}).save(new SourcePosition(9, 15, 0, false, List.of()));
        }

        assertThat(behind(snapshot(5, "A", 0, 15), store)).isEmpty();
        assertThat(behind(snapshot(5, "A", 0, 16), store)).hasValue(15);
    }

    @Test
    void aRecordedIdPicksTheGenerationWhateverTheTimestamps() throws IOException {
        fill("store", 0, "A", 100, 900);
        Path store = fill("store", 1, "B", 5, 1);

        assertThat(behind(snapshot(50, "A", 0, 100), store)).isEmpty();
        assertThat(behind(snapshot(60, "B", 0, 6), store)).hasValue(5);
        assertThat(behind(snapshot(70, "C", 0, 1), store)).hasValue(-1);
    }

    @Test
    void aGenerationThatATruncationLeftEmptyDoesNotClaimWhatCameBefore() throws IOException {
        Path store = fill("store", 0, "A", 100, 10);
        try (IngestStore sink =
                IngestStore.LOCAL.open(InstantSource.system(), store, new IngestStore.Config(Map.of(), Set.of()))) {
            var partition = sink.open("orders", 0, record -> {});
            partition.startGeneration();
            partition.label("A", -1);
        }

        assertThat(behind(snapshot(20, "A", 0, 101), store)).hasValue(100);
    }

    @Test
    void withoutIdsItIsTheGenerationThatHadBegunByThen() throws IOException {
        fill("store", 0, "", 100, 10);
        Path store = fill("store", 1, "", 5, 30);

        assertThat(behind(snapshot(20, "A", 0, 100), store)).isEmpty();
        assertThat(behind(snapshot(40, "B", 0, 6), store)).hasValue(5);
    }

    @Test
    void aRestoredCopyWithTheOldTimestampsBeganWhenTheSinkMetIt() throws IOException {
        fill("store", 0, "", 100, 10);
        Path store = fill("store", 1, "", 5, 10);
        try (IngestStore sink =
                IngestStore.LOCAL.open(InstantSource.system(), store, new IngestStore.Config(Map.of(), Set.of()))) {
            ArchivedPartition partition = sink.open("orders", 0, record -> {});
            partition.mark(partition.last().orElseThrow());
            partition.sync();
        }

        assertThat(behind(snapshot(20, "A", 0, 101), store)).hasValue(100);
        assertThat(behind(snapshot(Instant.now().getEpochSecond() + 60, "B", 0, 6), store))
                .hasValue(5);
    }

    @Test
    void snapshotsShowARecreationThatTheArchiveHasMissed() throws IOException {
        Path store = fill("store", 0, "", 100, 10);
        try (SnapshotWriter writer = SnapshotWriter.open(store, "test")) {
            writer.write(snapshot(20, "A", 0, 100));
            writer.write(snapshot(40, "B", 0, 5));
        }

        assertThat(behind(snapshot(20, "A", 0, 100), store)).isEmpty();
        assertThat(behind(snapshot(40, "B", 0, 5), store)).hasValue(-1);
        assertThat(behind(snapshot(40, "B", 0, 5), fill("store", 1, "", 5, 1))).isEmpty();
    }

    @Test
    void aDeletedDirectoryHasCaughtUpWithNothing() throws IOException {
        Path store = fill("store", 0, "", 10, 1);
        Files.move(store.resolve("orders-0"), dir.resolve("removed"));

        assertThat(behind(snapshot(5, "A", 0, 10), store)).hasValue(0);
    }
}
