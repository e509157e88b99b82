package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Serves a store while a writer appends to it, and its cleaner deletes and compacts segments. */
@Timeout(60)
class ServeBesideWriterTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final Duration POLL = Duration.ofMillis(5);

    @TempDir
    Path store;

    private long written;

    private ArchiveWriter writer(String setting, String value) throws IOException {
        return ArchiveWriter.open(
                store,
                Map.of(
                        setting,
                        value,
                        "segment.bytes",
                        "4096",
                        "compression.type",
                        "none",
                        "retention.check.interval.ms",
                        "10"));
    }

    /** One key in ten is never written again, so a consumer that skips live records lacks some. */
    private static String key(long offset) {
        return offset % 10 == 0 ? "once" + offset : "k" + offset % 7;
    }

    private void append(ArchiveWriter writer, String topic, int count) throws IOException {
        for (int i = 0; i < count; i++, written++) {
            writer.append(ArchivedRecord.builder(topic, 0)
                    .offset(written)
                    .timestamp(written)
                    .key(key(written).getBytes(UTF_8))
                    .value(("v" + written).getBytes(UTF_8))
                    .build());
        }
        writer.flush();
    }

    @Test
    void aConsumerThatLagsBehindCompactionEndsWithEveryLastValue() throws IOException {
        Map<String, String> state = new HashMap<>();
        try (ArchiveWriter writer = writer("cleanup.policy", "compact")) {
            append(writer, "orders", 100);
            try (Serving serving = new Serving(store);
                    var consumer = serving.consumer(
                            Map.of("auto.offset.reset", "none", "max.partition.fetch.bytes", "1000"))) {
                consumer.assign(List.of(ORDERS));
                consumer.seek(ORDERS, 0);
                long last = -1;
                long read = 0;
                // It writes faster than the consumer reads, until the cleaner has overtaken the consumer.
                while (last < written - 1) {
                    if (written < 5000 || read == last + 1) {
                        append(writer, "orders", 100);
                        append(writer, "orders", 100);
                    }
                    for (ConsumerRecord<String, String> record : consumer.poll(POLL)) {
                        assertThat(record.offset()).isGreaterThan(last);
                        assertThat(record.value()).isEqualTo("v" + record.offset());
                        last = record.offset();
                        read++;
                        state.put(record.key(), record.value());
                    }
                }
                assertThat(serving.err()).doesNotContain("Warning");
            }
        }
        Map<String, String> expected = new HashMap<>();
        for (long offset = 0; offset < written; offset++) {
            expected.put(key(offset), "v" + offset);
        }
        assertThat(state).isEqualTo(expected);
    }

    @Test
    void aConsumerThatRetentionOvertakesIsTold() throws IOException {
        try (ArchiveWriter writer = writer("retention.bytes", "8192")) {
            append(writer, "orders", 100);
            try (Serving serving = new Serving(store);
                    var consumer = serving.consumer(Map.of("auto.offset.reset", "none"))) {
                assertThat(start(consumer)).isZero();
                for (int i = 0; i < 20; i++) {
                    append(writer, "orders", 100);
                }
                await().until(() -> start(consumer) > 100);
                consumer.assign(List.of(ORDERS));
                consumer.seek(ORDERS, 100);

                assertThatThrownBy(() -> consumer.poll(Duration.ofMinutes(1)))
                        .isInstanceOf(OffsetOutOfRangeException.class);
                assertThat(serving.err()).containsPattern("Warning: .*orders-0");
                assertThat(serving.read("orders")).endsWith("0@2099=v2099");
            }
        }
    }

    private static long start(KafkaConsumer<?, ?> consumer) {
        return Objects.requireNonNull(consumer.beginningOffsets(List.of(ORDERS)).get(ORDERS));
    }

    @Test
    void aLongPollWaitsAndEndsWithTheNextRecord() throws IOException {
        try (ArchiveWriter writer = writer("retention.ms", "-1")) {
            append(writer, "orders", 1);
            try (Serving serving = new Serving(store)) {
                var consumer = serving.consumer(Map.of("fetch.max.wait.ms", "600000", "request.timeout.ms", "700000"));
                try {
                    consumer.assign(List.of(ORDERS));
                    consumer.seek(ORDERS, 1);
                    consumer.partitionsFor("orders");
                    assertThat(consumer.poll(Duration.ofMillis(300))).isEmpty();

                    append(writer, "orders", 1);

                    assertThat(consumer.poll(Duration.ofMinutes(1)))
                            .extracting(ConsumerRecord::value)
                            .containsExactly("v1");
                    assertThat(consumer.metrics().values())
                            .filteredOn(metric -> metric.metricName().name().equals("fetch-total"))
                            .singleElement()
                            .satisfies(answered ->
                                    assertThat(answered.metricValue()).isEqualTo(1.0));
                } finally {
                    consumer.close(CloseOptions.timeout(Duration.ZERO));
                }
            }
        }
    }

    @Test
    void aPatternFindsATopicThatIsArchivedLater() throws IOException {
        try (ArchiveWriter writer = writer("retention.ms", "-1")) {
            append(writer, "orders", 1);
            try (Serving serving = new Serving(store);
                    var consumer = serving.consumer(
                            Map.of("group.id", "g", "metadata.max.age.ms", "50", "heartbeat.interval.ms", "50"))) {
                consumer.subscribe(Pattern.compile("orders.*"));
                assertThat(ConsumerTranscript.readToEnd(consumer)).hasSize(1);
                consumer.commitSync();

                append(writer, "orders-eu", 1);

                assertThat(consumer.poll(Duration.ofMinutes(1)))
                        .extracting(ConsumerRecord::topic)
                        .containsExactly("orders-eu");
            }
        }
    }
}
