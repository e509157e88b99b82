package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Reads the commits that a real coordinator wrote, and compares them with what it answers. */
class GroupsIT extends RestoreFixture {
    private final TopicPartition partition = new TopicPartition(topic, 0);

    private void commit(String group, long offset) throws Exception {
        broker.admin()
                .alterConsumerGroupOffsets(topic + group, Map.of(partition, new OffsetAndMetadata(offset, "note")))
                .all()
                .get();
    }

    @SuppressWarnings("removal") // No consumer is needed to commit for a group without members.
    private void commit(Producer<byte[], byte[]> producer, String group, long offset) {
        producer.sendOffsetsToTransaction(
                Map.of(partition, new OffsetAndMetadata(offset)), new ConsumerGroupMetadata(topic + group));
    }

    private Producer<byte[], byte[]> transaction(String name) {
        Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", topic + name));
        producer.initTransactions();
        producer.beginTransaction();
        return producer;
    }

    /** The broker's directory as a crash would leave it now, with this one topic. */
    private Path copyOfBroker() throws IOException {
        Path copy = Files.createTempDirectory(dir, "broker");
        Files.copy(broker.logDir().resolve("meta.properties"), copy.resolve("meta.properties"));
        Path own = Files.createDirectory(copy.resolve("__consumer_offsets-0"));
        try (Stream<Path> files = Files.list(broker.logDir().resolve(own.getFileName()))) {
            for (Path file :
                    files.filter(one -> !one.toString().endsWith("index")).toList()) {
                Files.copy(file, own.resolve(file.getFileName()));
            }
        }
        return copy;
    }

    private JsonNode rows(Path store, Object... options) throws IOException {
        Object[] args = Stream.concat(Stream.of("groups", "--json", "-t", topic, "--store", store), Stream.of(options))
                .toArray();
        return new ObjectMapper().readTree(run("", args).succeeded().out());
    }

    private Map<String, Long> positions(Path store, Object... options) throws IOException {
        Map<String, Long> positions = new TreeMap<>();
        rows(store, options)
                .forEach(row -> positions.put(
                        row.get("group").asText().substring(topic.length()),
                        row.get("offset").asLong()));
        return positions;
    }

    private Map<String, Long> onBroker(String... groups) {
        Map<String, Long> positions = new TreeMap<>();
        for (String group : groups) {
            broker.committedOffsets(topic + group).values().forEach(offset -> positions.put(group, offset));
        }
        return positions;
    }

    @Test
    void aBrokersDirectoryAndItsArchiveGiveWhatTheCoordinatorDoes() throws Exception {
        broker.createTopic(topic, 1);
        Map<String, Long> expected = Map.of("open", 1L, "aborted", 2L, "committed", 30L, "overtaken", 41L, "late", 5L);
        commit("open", 1);
        commit("aborted", 2);
        commit("committed", 3);
        commit("deleted", 4);
        Path crashed;
        Instant beforeMarker;
        try (Producer<byte[], byte[]> open = transaction("open");
                Producer<byte[], byte[]> other = transaction("other")) {
            commit(open, "open", 10);
            commit(other, "aborted", 20);
            other.abortTransaction();
            other.beginTransaction();
            commit(other, "committed", 30);
            commit(other, "overtaken", 40);
            commit("overtaken", 41);
            beforeMarker = Instant.now();
            commit("late", 5);
            broker.admin()
                    .deleteConsumerGroups(List.of(topic + "deleted"))
                    .all()
                    .get();
            other.commitTransaction();
            await().until(() -> onBroker("open", "aborted", "committed", "overtaken", "late", "deleted")
                    .equals(expected));
            crashed = copyOfBroker();
            open.abortTransaction();
        }

        assertThat(positions(crashed)).isEqualTo(expected);
        assertThat(positions(crashed, "--at", beforeMarker))
                .containsEntry("committed", 3L)
                .containsEntry("deleted", 4L);
        String id = broker.admin()
                .describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .topicId()
                .toString();
        assertThat(rows(crashed, "-g", topic + "late").toString())
                .contains("\"metadata\":\"note\",\"topic_id\":\"" + id, "\"source\":\"broker\"");

        // Kafka drops the commits in a deleted topic.
        broker.deleteTopic(topic);
        await().untilAsserted(() -> assertThat(positions(copyOfBroker())).isEmpty());
        await().until(() -> !run("", "replay", "--store", copyOfBroker(), "-t", "__consumer_offsets")
                .err()
                .contains("still open"));
        String lines = run("", "replay", "--store", copyOfBroker(), "-t", "__consumer_offsets")
                .succeeded()
                .out();
        Run.importing(store(), lines).succeeded();
        assertThat(positions(store())).isEmpty();
        assertThat(positions(store(), "--store", crashed, "--deleted"))
                .containsAllEntriesOf(expected)
                .containsEntry("deleted", 4L);
    }
}
