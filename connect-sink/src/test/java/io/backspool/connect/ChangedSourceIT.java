package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.cluster.Broker;
import io.backspool.cluster.ConnectorStatus;
import io.backspool.cluster.Worker;
import io.backspool.internal.log.ManifestNote;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics that are recreated or trimmed, of which Connect tells a sink nothing. */
@ExtendWith(SharedCluster.Resolver.class)
class ChangedSourceIT {
    private static final Map<String, String> FREQUENT_CHECKS =
            Map.of("source.check.interval.ms", "500", "consumer.override.fetch.max.wait.ms", "50");

    private final SharedCluster shared;
    private final Broker broker;
    private final Worker worker;

    ChangedSourceIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
        worker = shared.worker();
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 80})
    void topicRecreatedUnderAStoppedConnectorIsArchivedBesideTheOldOne(int records) throws IOException {
        String name = "recreated-stopped-" + records;
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            List<ArchivedRecord> old = archiveFifty(topic, orders, Map.of());
            topic.stopConnector();
            recreate(name, orders, records);
            worker.resume(name);

            assertSecondGenerationIsTheSource(topic, records);
            assertThat(generation(topic, 0)).isEqualTo(old);
        }
    }

    @ParameterizedTest
    @CsvSource({"running, 30", "running, 80", "paused, 30", "paused, 80"})
    void topicRecreatedUnderALiveTaskIsArchivedBesideTheOldOne(String state, int records) throws IOException {
        String name = "recreated-" + state + "-" + records;
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            List<ArchivedRecord> old = archiveFifty(topic, orders, FREQUENT_CHECKS);
            if (state.equals("paused")) {
                worker.pause(name);
                recreate(name, orders, records);
                worker.resume(name);
            } else {
                recreate(name, orders, records);
            }

            assertSecondGenerationIsTheSource(topic, records);
            assertFirstGenerationIsWhole(topic, old);
        }
    }

    @Test
    void longerTopicThatSlipsInBetweenChecksIsArchivedWholeAtTheNext() throws IOException {
        String name = "recreated-unchecked";
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            List<ArchivedRecord> old = archiveFifty(
                    topic,
                    orders,
                    Map.of("source.check.interval.ms", "3600000", "consumer.override.fetch.max.wait.ms", "50"));
            worker.pause(name);
            recreate(name, orders, 80);
            worker.resume(name);
            topic.awaitCommitted();

            // A task checks each partition that it opens.
            topic.stopConnector();
            worker.resume(name);
            assertSecondGenerationIsTheSource(topic, 80);
            assertFirstGenerationIsWhole(topic, old);
        }
    }

    @Test
    void recreatedTopicFailsTheTaskIfAskedToAndCostsNothing() throws IOException {
        String name = "recreated-fail";
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            List<ArchivedRecord> old = archiveFifty(topic, orders, Map.of("on.source.change", "fail"));
            topic.stopConnector();
            recreate(name, orders, 80);
            worker.request("PUT", "/connectors/" + name + "/resume", null);

            Optional<String> failure = await().atMost(Duration.ofMinutes(2))
                    .until(() -> worker.status(name).flatMap(ConnectorStatus::failure), Optional::isPresent);
            assertThat(failure.orElseThrow())
                    .contains(name + "-0", "recreated or truncated", "on.source.change=new-generation");
            assertThat(topic.archived()).isEqualTo(old);
            assertThat(topic.committed().values()).allMatch(offset -> offset <= old.size());

            worker.putConnector(name, ExampleSettings.of(name, name, topic.store()));
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> worker.status(name).orElseThrow().allIn("RUNNING"));
            assertSecondGenerationIsTheSource(topic, 80);
            assertThat(generation(topic, 0)).isEqualTo(old);
        }
    }

    @Test
    void sourceTrimmedPastAStoppedConnectorLeavesANotedGap() throws Exception {
        String name = "trimmed-stopped";
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            archiveFifty(topic, orders, Map.of());
            topic.stopConnector();
            broker.produce(orders.next(50));
            topic.trim(80);

            worker.resume(name);
            topic.awaitCommitted();
            assertThat(topic.archived()).hasSize(70).endsWith(topic.source().toArray(ArchivedRecord[]::new));
            Note gap = new ManifestNote(Note.Kind.GAP, 50, 79);
            assertThat(topic.notes())
                    .containsExactlyInAnyOrder(gap, new ManifestNote(Note.Kind.UNVERIFIED_JOIN, 80, 80));
            assertThat(worker.log().lines()).anyMatch(line -> line.contains(name) && line.contains(gap.toString()));
        }
    }

    @Test
    void sourceTrimmedPastALiveTaskLeavesANotedGap() throws Exception {
        String name = "trimmed-paused";
        Orders orders = new Orders(name, 1);
        try (ArchivedTopic topic = new ArchivedTopic(shared, name, 1, Map.of())) {
            archiveFifty(topic, orders, FREQUENT_CHECKS);
            worker.pause(name);
            // A fetch that was under way at the pause may take the first of these, but not the rest.
            broker.produce(orders.next(1));
            broker.produce(orders.next(49));
            topic.trim(80);

            worker.resume(name);
            topic.await(
                    "log the gap",
                    () -> worker.log().lines().anyMatch(line -> line.contains(name) && line.contains("a gap at")));
            topic.awaitCommitted();
            List<ArchivedRecord> archived = topic.archived();
            assertThat(archived).hasSizeBetween(70, 71).endsWith(topic.source().toArray(ArchivedRecord[]::new));
            assertThat(topic.notes())
                    .filteredOn(note -> note.kind() == Note.Kind.GAP)
                    .containsExactly(new ManifestNote(Note.Kind.GAP, archived.size() - 20, 79));
        }
    }

    private List<ArchivedRecord> archiveFifty(ArchivedTopic topic, Orders orders, Map<String, String> settings)
            throws IOException {
        broker.produce(orders.next(50));
        topic.startConnector(settings);
        topic.awaitCommitted();
        return topic.source();
    }

    private void recreate(String name, Orders orders, int records) {
        broker.deleteTopic(name);
        broker.createTopic(name, 1);
        broker.produce(orders.next(records));
    }

    private static void assertSecondGenerationIsTheSource(ArchivedTopic topic, int records) {
        topic.await("fill a new generation", () -> generation(topic, 1).size() >= records);
        topic.awaitCommitted();
        assertThat(generation(topic, 1))
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("generation")
                .hasSize(records)
                .isEqualTo(topic.source());
        assertThat(generation(topic, 2)).isEmpty();
    }

    private static void assertFirstGenerationIsWhole(ArchivedTopic topic, List<ArchivedRecord> old) throws IOException {
        List<ArchivedRecord> first = generation(topic, 0);
        assertThat(first).startsWith(old.toArray(ArchivedRecord[]::new));
        // New records that arrive before the next check also land in the old generation, but never unremarked.
        List<Note> notes = topic.notes();
        assertThat(first.subList(old.size(), first.size()))
                .allSatisfy(stray -> assertThat(notes)
                        .anyMatch(note -> note.kind() == Note.Kind.DOUBTFUL
                                && note.firstOffset() <= stray.offset()
                                && stray.offset() <= note.lastOffset()));
    }

    private static List<ArchivedRecord> generation(ArchivedTopic topic, int generation) {
        return topic.archived().stream()
                .filter(record -> record.generation() == generation)
                .toList();
    }
}
