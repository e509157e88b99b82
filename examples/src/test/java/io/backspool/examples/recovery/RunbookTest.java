package io.backspool.examples.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class RunbookTest {
    @Test
    void thePatternLeavesOutOnlyTheTopicsOfKafkaAndConnect() throws IOException {
        String pattern = new Runbook(Path.of("store"), "kafka:9092").connector().get("topics.regex");

        assertThat(List.of("_schemas", "app-counts-changelog", "shop-connect-events", "connection-status"))
                .allMatch(topic -> topic.matches(pattern));
        assertThat(List.of(
                        "__consumer_offsets",
                        "connect-configs",
                        "_connect-status",
                        "docker-connect-offsets",
                        "my_connect_configs",
                        "connect-cluster-configs"))
                .noneMatch(topic -> topic.matches(pattern));
    }
}
