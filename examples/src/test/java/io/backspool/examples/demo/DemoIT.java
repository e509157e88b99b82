package io.backspool.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the demo as {@code bin/demo} does, but for the build, which is already under way. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class DemoIT {
    private static final Instant FROM = Instant.parse("2025-11-28T14:32:00Z");
    private static final Instant TO = Instant.parse("2025-11-28T14:37:00Z");

    @TempDir
    Path temp;

    @TempDir
    Path store;

    @Test
    void archivesTheStreamAndReplaysAndServesTheIncidentWithItsLateEvents() throws Exception {
        List<OrderEvent> incident = new OrderStream()
                .events().stream()
                        .filter(event ->
                                !event.time().isBefore(FROM) && event.time().isBefore(TO))
                        .toList();
        assertThat(incident).anyMatch(event -> event.arrival().isAfter(TO.plus(Duration.ofHours(1))));
        assertThat(incident).anyMatch(event -> event.json().contains("gateway_timeout"));

        Process demo = start();
        List<ProcessHandle> server = new ArrayList<>();
        StringBuilder output = new StringBuilder();
        demo.inputReader().lines().forEach(line -> {
            output.append(line).append('\n');
            if (line.contains("serve is listening")) {
                demo.descendants().forEach(server::add);
            }
        });

        assertThat(demo.waitFor()).as(output.toString()).isZero();
        assertThat(server).isNotEmpty().noneMatch(ProcessHandle::isAlive);
        assertThat(output)
                .containsSubsequence(
                        "Kafka is gone",
                        "Replayed " + Narrator.count(incident.size()) + " events",
                        "Found all 6 of that customer's payments",
                        "KafkaConsumer",
                        "It read " + Narrator.count(incident.size()) + " events",
                        "backspool console --store " + store,
                        "backspool serve --store " + store + " -t orders --from " + FROM + " --to " + TO,
                        "kcat -C");
        assertThat(temp).isEmptyDirectory();
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(Query.topics("orders").from(FROM).to(TO))) {
            assertThat(replay.stream().map(record -> record.timestamp() + " " + new String(record.value(), UTF_8)))
                    .containsExactlyInAnyOrderElementsOf(incident.stream()
                            .map(event -> event.time().toEpochMilli() + " " + event.json())
                            .toList());
        }
    }

    @Test
    void signalMidwayLeavesNoProcessAndNoTemporaryFile() throws Exception {
        Process demo = start();
        try (BufferedReader output = demo.inputReader()) {
            assertThat(output.lines().anyMatch(line -> line.contains("Starting a Connect worker")))
                    .isTrue();
            List<ProcessHandle> children = demo.descendants().toList();

            demo.toHandle().destroy();

            assertThat(output.lines()).contains("Stopped. Nothing is left running.");
            assertThat(demo.waitFor()).isNotZero();
            assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
            assertThat(temp).isEmptyDirectory();
        }
    }

    private Process start() throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temp,
                        "-Dbackspool.checkout=..",
                        "-Dbackspool.cluster.cache=../local-cluster/target/class-data",
                        "-cp",
                        "target/classes" + File.pathSeparator + "target/lib/*",
                        Demo.class.getName(),
                        "--store",
                        store.toString())
                .redirectErrorStream(true)
                .start();
    }
}
