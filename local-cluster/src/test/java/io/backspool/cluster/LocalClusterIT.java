package io.backspool.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalClusterIT {
    @TempDir
    static Path dir;

    private static LocalCluster cluster;

    @BeforeAll
    static void start() throws IOException {
        cluster = LocalCluster.start(dir.resolve("cluster"));
    }

    @AfterAll
    static void closingLeavesNoProcess() {
        cluster.close();
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void readCommittedLeavesOutAnAbortedTransaction() {
        cluster.broker().createTopic("payments", 1);
        try (Producer<byte[], byte[]> producer = cluster.broker().producer(Map.of("transactional.id", "payments"))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(record("payments", "aborted"));
            producer.flush();
            producer.abortTransaction();
        }
        cluster.broker().produce(List.of(record("payments", "kept")));

        assertThat(cluster.broker().readCommitted("payments"))
                .map(ConsumerRecord::value)
                .containsExactly("kept".getBytes(UTF_8));
    }

    @Test
    void toolReadsTheBrokersLog() throws IOException {
        cluster.broker().createTopic("dumped", 1);
        cluster.broker().produce(List.of(record("dumped", "hello")));
        Path log = cluster.broker().logDir().resolve("dumped-0/00000000000000000000.log");

        ToolResult dump = cluster.runTool(
                "org.apache.kafka.tools.DumpLogSegments", "--print-data-log", "--files", log.toString());

        assertThat(dump.exitCode()).isZero();
        assertThat(dump.stdout()).contains("payload: hello");
    }

    @Test
    void childCannotLoadTheCallersClasses() throws IOException {
        ToolResult result = cluster.runTool(LocalCluster.class.getName());

        assertThat(result.exitCode()).isNotZero();
        assertThat(result.stderr()).contains("ClassNotFoundException");
    }

    @Test
    void workerThatCannotStartIsReportedWithItsLog() {
        assertThatThrownBy(() -> cluster.startWorker(dir, Map.of("offset.flush.interval.ms", "soon")))
                .isInstanceOf(ClusterException.class)
                .hasMessageContaining("before it could start")
                .hasMessageContaining("Invalid value soon");
    }

    @Test
    void workerPassesOnWhyItRefusesAConnector() throws IOException {
        Worker worker = cluster.startWorker(Files.createDirectory(dir.resolve("no-plugins")));

        assertThatThrownBy(() -> worker.putConnector("a b", Map.of("connector.class", "Missing")))
                .hasMessageContaining("Failed to find any class");
        assertThat(worker.status("a b")).isEmpty();
    }

    private static ProducerRecord<byte[], byte[]> record(String topic, String value) {
        return new ProducerRecord<>(topic, value.getBytes(UTF_8));
    }
}
