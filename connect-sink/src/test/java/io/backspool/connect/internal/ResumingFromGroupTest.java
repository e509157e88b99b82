package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResumingFromGroupTest extends TaskFixture {

    private static final Map<String, String> GROUP = Map.of("resume.from", "group");

    @Test
    void partitionThatComesBackGoesOnWhereTheGroupStandsWithNoGap() throws IOException {
        start(GROUP, P0);
        task.put(records(P0, "a", 5, 7));
        reassign();
        task.put(records(P0, "a", 20, 22));
        assertThat(seeks).isEmpty();
        assertThat(commit(P0, 22)).containsValue(new OffsetAndMetadata(22));
        now.addAndGet(60_000);
        task.put(List.of());
        assertThat(seeks).containsEntry(P0, 20L);
        consume(P0, "a", 23);
        assertThat(offsets(Query.allTopics())).containsExactly(5L, 6L, 20L, 21L, 22L);
        try (Archive archive = Archive.open(store)) {
            assertThat(archive.partitions().get(0).notes()).isEmpty();
        }
    }

    @Test
    void nothingIsCommittedBeforeTheGroupsPositionIsKnown() {
        start(GROUP, P0);
        task.put(records(P0, "a", 0, 5));
        reassign();
        assertThat(commit(P0, 50)).isEmpty();
    }

    @Test
    void groupThatLagsBehindTheStoreCausesNoDuplicates() throws IOException {
        start(GROUP, P0);
        task.put(records(P0, "a", 0, 10));
        reassign();
        task.put(records(P0, "a", 4, 15));
        consume(P0, "a", 15);
        assertThat(offsets(Query.allTopics())).isEqualTo(range(15));
    }

    @Test
    void recreatedTopicIsFoundThoughThisStoreLacksItsFirstOffsets() throws IOException {
        start(GROUP, P0);
        task.put(records(P0, "a", 5, 10));
        reassign();
        task.put(records(P0, "b", 0, 8));
        consume(P0, "b", 8);
        assertThat(offsets(Query.allTopics().generation(1))).isEqualTo(range(8));
    }

    @Test
    void recordsDroppedWhileLockedAreFetchedAgain() throws IOException {
        try (ArchiveWriter other = ArchiveWriter.open(store, Map.of())) {
            other.partition("orders", 0);
            start(GROUP, P0);
            task.put(records(P0, "a", 5, 7));
            task.put(records(P0, "a", 7, 8));
        }
        now.addAndGet(1_000);
        task.put(List.of());
        consume(P0, "a", 9);
        assertThat(offsets(Query.allTopics())).containsExactly(5L, 6L, 7L, 8L);
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 20})
    void recordsOfAFailedWriteAreFetchedAgainAndNoEarlierOnes(long next) throws IOException {
        start(Map.of("resume.from", "group", "segment.ms", "10"), P0);
        task.put(records(P0, "a", 3, 5));
        reassign();
        Path obstacle = Files.createDirectories(store.resolve("orders-0/00000000000000000005.log/x"));
        now.addAndGet(20);
        task.put(records(P0, "a", next, next + 2));
        assertThat(commit(P0, next + 2)).isEmpty();
        // Once at each assignment, and once for the failure.
        verify(context, times(3)).pause(P0);

        Files.delete(obstacle);
        Files.delete(obstacle.getParent());
        now.addAndGet(1_000);
        task.put(List.of());
        consume(P0, "a", next + 3);
        assertThat(offsets(Query.allTopics())).containsExactly(3L, 4L, next, next + 1, next + 2);
    }

    @Test
    void runningTaskAcceptsAutomaticCommits() throws IOException {
        start(Map.of("resume.from", "group", "consumer.override.enable.auto.commit", "true"), P0);
        task.put(records(P0, "a", 0, 2));
        assertThat(offsets(Query.allTopics())).isEqualTo(range(2));
    }

    @Test
    void nothingIsCommittedWhileAnotherPartitionReadsFromItsStart() {
        start(GROUP, P0, P1);
        task.put(records(P0, "a", 5, 7));
        now.addAndGet(60_000);
        task.put(List.of());
        task.put(records(P1, "a", 0, 3));
        task.put(records(P0, "a", 6, 7));
        assertThat(seeks).containsEntry(P0, 0L);
        assertThat(commit(P1, 3)).isEmpty();

        task.put(records(P0, "a", 6, 7));
        assertThat(commit(P1, 3)).containsValue(new OffsetAndMetadata(3));
    }

    private void reassign() {
        task.close(List.of(P0));
        task.open(List.of(P0));
    }
}
