package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A slice of a topic is sent to another: to retry it, or to load a test cluster. */
class RestoreRedriveIT extends RestoreFixture {
    private static final long MINUTE = 60_000;
    private static final String LOGIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"restorer\" ";

    private final String retry = topic + "-retry";

    private Path sasl(String jaas) throws IOException {
        return Files.writeString(
                dir.resolve("client.properties"),
                "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config=" + jaas + "\n");
    }

    private Run overSasl(String input, String jaas, Object... options) throws IOException {
        return run(
                input,
                Stream.concat(
                                Stream.of(
                                        "restore",
                                        "-b",
                                        broker.saslBootstrapServers(),
                                        "--command-config",
                                        sasl(jaas),
                                        "--rename",
                                        topic + "=" + retry,
                                        "--debug"),
                                Stream.of(options))
                        .toArray());
    }

    /** An order a minute for an hour, of which every other is from version 2. */
    private List<ArchivedRecord> anHour() throws IOException {
        return archive(IntStream.range(0, 60)
                .mapToObj(i -> order(i % 3, now - HOUR + i * MINUTE, "" + i)
                        .header("version", (i % 2 == 0 ? "2" : "1").getBytes(UTF_8))
                        .build())
                .toList());
    }

    @Test
    void aWindowAndAFilterGoToARetryTopicOverSasl() throws IOException {
        List<ArchivedRecord> records = anHour();
        Instant from = Instant.ofEpochMilli(now - HOUR + 20 * MINUTE);

        Run run = overSasl(
                "",
                LOGIN + "password=\"" + PASSWORD + "\";",
                "--store",
                store(),
                "-t",
                topic,
                "--from",
                from,
                "--to",
                from.plusMillis(17 * MINUTE),
                "--header",
                "version=2",
                "--execute");

        assertThat(run.succeeded().out() + run.err())
                .contains("Window: from " + from, "9 records")
                .doesNotContain(PASSWORD);
        assertThat(consumed(retry))
                .isEqualTo(expected(IntStream.range(10, 19)
                        .mapToObj(i -> records.get(2 * i))
                        .toList()));
    }

    @Test
    void editedLinesArriveInTheirOwnOrderFromAPipe() throws IOException {
        List<ArchivedRecord> records = new ArrayList<>(anHour().subList(0, 9));
        List<String> lines = new ArrayList<>(
                Run.replay(store(), "-c", 9).succeeded().out().lines().toList());
        Collections.reverse(lines);
        Collections.reverse(records);

        overSasl(String.join("\n", lines), LOGIN + "password=\"" + PASSWORD + "\";", "--from-file", "-", "--execute")
                .succeeded();

        assertThat(consumed(retry)).isEqualTo(expected(records));
    }

    @Test
    void aBadLineSendsNothing() throws Exception {
        String lines = Run.json("{'payload':'good'}", "{'payload':");

        run(lines, "restore", "--from-file", "-", "-t", topic, "-b", broker.bootstrapServers(), "--execute")
                .refused("standard input, line 2", "Nothing was sent");

        assertThat(exists(topic)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"password=\"hunter2\";", "password hunter2;", "password=x@hunter2;", "password=\"a\"hunter2\";"})
    void aWrongOrMalformedLoginIsExplainedWithoutItsSecret(String ending) throws IOException {
        anHour();

        Run run = overSasl("", LOGIN + ending, "--store", store(), "-t", topic);

        assertThat(run.exitCode()).isNotZero();
        assertThat(run.out() + run.err())
                .containsAnyOf("Authentication failed", "sasl.jaas.config")
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "security.protocol=SASL_PLAINTEXT sasl.jaas.config=" + LOGIN + "password=\"hunter2\";",
                "security.protocol=SSL\\\nssl.key.password=hunter2",
                "request.timeout.ms=1, ssl.keystore.password: hunter2"
            })
    void aSecretStaysHiddenWhereLinesHaveRunTogether(String properties) throws IOException {
        anHour();

        Run run = restore("--debug", "--command-config", Files.writeString(dir.resolve("joined"), properties));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err())
                .contains("Invalid value [hidden] for configuration")
                .doesNotContain("hunter2");
    }

    @Test
    void anEmptyPipeSendsNothing() throws Exception {
        Run run = overSasl("", LOGIN + "password=\"" + PASSWORD + "\";", "--from-file", "-", "--execute");

        assertThat(run.succeeded().err()).contains("no records in standard input");
        assertThat(exists(retry)).isFalse();
    }

    @Test
    void appendingAddsToWhatIsThere() throws IOException {
        archive(orders(3, 1, now - HOUR, 1));
        restore("--execute").succeeded();

        restore("--execute", "--append").succeeded();

        assertThat(consumed(topic)).hasSize(6);
    }

    @Test
    void keysGoWhereKafkasProducerPutsThem() throws IOException {
        List<ArchivedRecord> records = archive(orders(50, 5, now - HOUR, 1));
        broker.createTopic(topic, 3);
        broker.createTopic(retry, 3);
        broker.produce(records.stream()
                .map(record -> new ProducerRecord<>(retry, null, record.timestamp(), record.key(), record.value()))
                .toList());

        restore("--execute", "--partitioning", "key").succeeded();

        assertThat(consumed(topic)).isEqualTo(consumed(retry));
    }

    @Test
    void aPeakIsReplayedAtThreeTimesItsPaceWithShiftedTimestamps() throws IOException {
        archive(orders(7, 1, now - 30 * DAY, 900));
        broker.createTopic(topic, 1);

        restore("--execute", "--speed", 3, "--timestamps", "shift").succeeded();

        long end = System.currentTimeMillis();
        List<Long> times = consumed(topic).stream().map(Seen::timestamp).toList();
        assertThat(times.get(0)).isGreaterThanOrEqualTo(now);
        assertThat(times)
                .isEqualTo(LongStream.range(0, 7)
                        .mapToObj(i -> times.get(0) + i * 300)
                        .toList());
        // No record was sent before its time.
        assertThat(times.get(6)).isLessThanOrEqualTo(end + 1);
    }

    @Test
    void timestampsCanBeTheTimeOfSending() throws IOException {
        archive(orders(3, 1, now - 30 * DAY, DAY));
        broker.createTopic(topic, 1);

        restore("--execute", "--timestamps", "now", "-c", 2).succeeded();
        restore("--execute", "--timestamps", "now", "--resume").succeeded();

        assertThat(consumed(topic)).hasSize(3).allMatch(seen -> seen.timestamp() >= now);
    }
}
