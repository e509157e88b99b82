package io.backspool.cli.internal;

import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Writes stores with snapshots, for restores that bring back settings and groups. */
abstract class RecoveryFixture extends RestoreFixture {
    static final long MINUTE = 60_000;

    final String group = topic + "-billing";
    final TopicPartition first = new TopicPartition(topic, 0);

    /** Records of partition 0 at these offsets, a second apart for each offset, from an hour ago. */
    List<ArchivedRecord> at(long... offsets) {
        return LongStream.of(offsets)
                .mapToObj(offset -> order(0, now - HOUR + offset * 1000, Long.toString(offset))
                        .offset(offset)
                        .build())
                .toList();
    }

    /** A topic whose partitions' records end at these offsets, each with a marker behind. */
    static TopicState state(Map<String, String> config, long... ends) {
        return state("id", 1, config, ends);
    }

    static TopicState state(String id, int replicationFactor, Map<String, String> config, long... ends) {
        return new TopicState(
                id,
                replicationFactor,
                config,
                LongStream.of(ends)
                        .mapToObj(end -> new TopicState.Offsets(0, end, end == 0 ? 0 : end + 1))
                        .toList());
    }

    Commit commit(String name, long offset) {
        return new Commit(name, topic, 0, offset, "", "");
    }

    void snapshot(long time, TopicState state, Commit... commits) throws IOException {
        snapshot(new Snapshot(Instant.ofEpochMilli(time), "lost", Map.of(topic, state), List.of(commits)));
    }

    void snapshot(Snapshot snapshot) throws IOException {
        try (SnapshotWriter writer = SnapshotWriter.open(store(), "test")) {
            writer.write(snapshot);
        }
    }

    static void commitInCluster(String name, TopicPartition partition, long offset) throws Exception {
        broker.admin()
                .alterConsumerGroupOffsets(name, Map.of(partition, new OffsetAndMetadata(offset)))
                .all()
                .get();
    }

    static String printed(long time) {
        return Instant.ofEpochMilli(time).toString();
    }
}
