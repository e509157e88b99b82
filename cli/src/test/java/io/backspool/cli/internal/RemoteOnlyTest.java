package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that has offsets 0 to 9 and 20 to 29, and has left those between to its bucket. */
@Timeout(120)
class RemoteOnlyTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    @TempDir
    Path dir;

    private WorkerStore worker;

    private static List<ArchivedRecord> orders(LongStream offsets) {
        return offsets.mapToObj(offset -> ArchivedRecord.builder("orders", 0)
                        .offset(offset)
                        .timestamp(Run.NOW.toEpochMilli() + offset)
                        .value(("v" + offset).getBytes(UTF_8))
                        .build())
                .toList();
    }

    @BeforeEach
    void passThePartitionOnAndGetItBack() throws IOException {
        worker = WorkerStore.in(dir, "first")
                .archive(orders(LongStream.range(0, 10)))
                .upload();
        WorkerStore.in(dir, "second")
                .join("orders", 0)
                .archive(orders(LongStream.range(10, 20)))
                .upload();
        worker.join("orders", 0).archive(orders(LongStream.range(20, 30)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"replay", "timeline"})
    void anAnswerWithoutTheBucketFailsAndNamesIt(String command) {
        Run alone = Run.of(command, "--store", worker.path());
        Run both = Run.of(command, "--store", worker.path(), "--store", worker.url());

        assertThat(alone.exitCode()).isOne();
        assertThat(alone.err()).contains("offsets 10 to 19", "--store " + worker.url());
        assertThat(both.succeeded().err()).contains("30 records").doesNotContain("Warning");
    }

    @Test
    void lsShowsWhatOnlyTheBucketHolds() throws IOException {
        Run table = Run.of("ls", "--store", worker.path()).succeeded();
        JsonNode range = new ObjectMapper()
                .readTree(Run.of("ls", "--store", worker.path(), "--json").out())
                .at("/0/remote_only/0");

        assertThat(table.out()).contains("REMOTE ONLY", "orders-0 has offsets 10 to 19 only in " + worker.url());
        assertThat(table.err()).contains("--store " + worker.url());
        assertThat(range).extracting(JsonNode::asText).containsExactly(worker.url(), "10", "19");
        assertThat(Run.of("ls", "--store", worker.path(), "--by-topic").out()).contains("REMOTE ONLY");
        Run both =
                Run.of("ls", "--store", worker.path(), "--store", worker.url()).succeeded();
        assertThat(both.out() + both.err()).doesNotContainIgnoringCase("only");
    }

    @Test
    void theConsoleShowsItToo() throws Exception {
        try (RunningConsole alone = new RunningConsole(worker.path());
                RunningConsole both = new RunningConsole(worker.path(), "--store", worker.url())) {
            assertThat(alone.get("topics")).contains("\"remote_only_offsets\":10");
            assertThat(alone.get("timeline")).contains("--store " + worker.url());
            assertThat(both.get("topics")).contains("\"remote_only_offsets\":0");
            assertThat(both.get("timeline")).doesNotContain("--store");
        }
    }

    @Test
    void aConsumerGetsAnErrorAtTheHoleAndMaySeekPastIt() {
        try (Serving serving = new Serving(worker.path());
                KafkaConsumer<String, String> consumer = serving.consumer(Map.of())) {
            assertThat(serving.err()).contains("offsets 10 to 19", "--store " + worker.url());
            consumer.assign(List.of(ORDERS));
            List<Long> offsets = new ArrayList<>();

            assertThatThrownBy(() -> {
                        while (offsets.size() <= 10) {
                            consumer.poll(Duration.ofMillis(100)).forEach(record -> offsets.add(record.offset()));
                        }
                    })
                    .isInstanceOf(KafkaException.class);

            assertThat(offsets).isEqualTo(LongStream.range(0, 10).boxed().toList());
            consumer.seek(ORDERS, 20);
            assertThat(ConsumerTranscript.readToEnd(consumer)).hasSize(10);
        }
    }

    @Test
    void aConsumerPassesTheHoleIfDamageIsSkipped() {
        try (Serving serving = new Serving(worker.path(), "--skip-damaged")) {
            assertThat(serving.read("orders")).hasSize(20);
            assertThat(serving.err()).containsOnlyOnce("only in the bucket");
        }
    }

    /** Holes between offsets, as markers leave them, keep either copy from being dense. */
    @Test
    void withTheBucketNeitherUploadsNorLocalRetentionDisturbConsumers() throws IOException {
        worker.archive(orders(LongStream.of(31, 33, 35)));
        try (Serving serving = new Serving(worker.path(), "--store", worker.url())) {
            List<String> all = serving.read("orders");
            assertThat(all).hasSize(33);

            worker.upload().makeRoom();

            assertThat(Run.replay(worker.path()).offsets()).isEmpty();
            assertThat(serving.read("orders")).isEqualTo(all);
            assertThat(serving.err()).doesNotContain("Warning");
        }
    }
}
