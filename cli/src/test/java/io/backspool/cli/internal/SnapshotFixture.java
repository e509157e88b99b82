package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.cluster.Broker;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.TopicState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Takes snapshots into a test's store, and reads them back. */
abstract class SnapshotFixture extends RestoreFixture {
    Run snapshotOf(String servers, Object... options) {
        return run(
                "",
                Stream.concat(Stream.of("snapshot", "--store", store(), "-b", servers), Stream.of(options))
                        .toArray());
    }

    Snapshot latest() throws IOException {
        try (Archive archive = Archive.open(List.of(store()), warning -> {})) {
            return SnapshotHistory.of(archive).latest().orElseThrow();
        }
    }

    TopicState state() throws IOException {
        return Objects.requireNonNull(latest().topics().get(topic));
    }

    /** The newest commits as {@code group@offset}, without the prefix that keeps a test's groups apart. */
    List<String> commits() throws IOException {
        return latest().commits().stream()
                .map(commit -> commit.group().substring(topic.length() + 1) + "@" + commit.offset())
                .toList();
    }

    String group(String name) {
        return topic + "-" + name;
    }

    void commit(Broker to, String group, long offset) throws Exception {
        commit(to, group, offset, topic);
    }

    void commit(Broker to, String group, long offset, String in) throws Exception {
        to.admin()
                .alterConsumerGroupOffsets(
                        group(group), Map.of(new TopicPartition(in, 0), new OffsetAndMetadata(offset, "by " + group)))
                .all()
                .get();
    }

    ProducerRecord<byte[], byte[]> record(int partition) {
        return new ProducerRecord<>(topic, partition, new byte[1], new byte[1]);
    }
}
