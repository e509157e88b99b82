package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.clusterstate.internal.Poll;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.TopicState;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class SameClusterCheckTest {
    private final SameClusterCheck check = new SameClusterCheck(
            new SourceAdminConfig(Map.of("consumer.override.isolation.level", "read_committed"), "archive", 1, -1));

    private void poll(long archived, long clustersEnd) throws IOException {
        TopicState topic =
                new TopicState("id", 1, Map.of(), List.of(new TopicState.Offsets(0, clustersEnd, clustersEnd)));
        check.checkOffsets(
                mock(ClusterConnection.class),
                Poll.of(new Snapshot(Instant.EPOCH, "cluster", Map.of("orders", topic), List.of())),
                Map.of(new TopicPartition("orders", 0), archived));
    }

    @Test
    void recordsThatKeepArrivingPastTheClustersEndShowAnotherCluster() throws IOException {
        poll(100, 10);
        assertThatThrownBy(() -> poll(120, 10)).hasMessageContainingAll("another cluster", "offset 120 of orders-0");
    }

    @Test
    void recreatedTopicIsNoSignOfAnotherCluster() {
        assertThatNoException().isThrownBy(() -> {
            poll(100, 0);
            poll(100, 10);
            poll(150, 151);
            poll(200, 0);
        });
    }
}
