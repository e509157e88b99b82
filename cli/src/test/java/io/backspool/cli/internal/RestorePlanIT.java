package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.model.ArchivedRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.CreateTopicsRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A restore does what its plan says, and refuses only what would fail. */
class RestorePlanIT extends RestoreFixture {
    /** Runs a restore, and something else at the moment when it prints its plan. */
    private Run restoreWhile(Runnable meanwhile, Object... options) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        OutputStream watched = new OutputStream() {
            @Override
            public void write(int b) {
                if (out.size() == 0) {
                    meanwhile.run();
                }
                out.write(b);
            }
        };
        int exitCode = Backspool.run(
                new Terminal(InputStream.nullInputStream(), watched, err),
                InstantSource.system(),
                arguments(options).toArray(String[]::new));
        return new Run(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** A segment for each key. An archive keeps fewer than 200 open, so it cannot read on from deleted files. */
    private void archiveKeys(int count) {
        try (ArchiveWriter writer = ArchiveWriter.open(store(), Map.of("segment.bytes", "1024"))) {
            for (int key = 0; key < count; key++) {
                byte[] value = new byte[1024];
                new Random(key).nextBytes(value);
                writer.append(order(0, now - HOUR, "" + key).value(value).build());
                writer.flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void clean(String setting) {
        run("", "clean", "--store", store(), "-t", topic, "--config", setting, "--execute")
                .succeeded();
    }

    @Test
    void recordsThatLeaveTheStoreAfterThePlanFailTheRestore() {
        archiveKeys(200);

        Run run = restoreWhile(() -> clean("retention.bytes=20000"), "--execute");

        assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
        assertThat(run.err())
                .contains("The plan has 200 records of " + topic + "-0", "checkpoint")
                .doesNotContain("--resume");
    }

    @Test
    void keysThatAreCompactedAfterThePlanAreAllRestoredOrTheRestoreFails() {
        archiveKeys(200);

        Run run = restoreWhile(
                () -> {
                    archiveKeys(100);
                    clean("retention.policy=compact");
                },
                "--execute",
                "--last-per-key");

        if (run.exitCode() == 0) {
            assertThat(consumed(topic).stream().map(Seen::key).distinct().count())
                    .isEqualTo(200);
        } else {
            assertThat(run.err()).contains("Error: ", "compact", "of 200 records");
        }
    }

    @Test
    void aStoreThatGrowsMeanwhileIsRestoredAsItWas() {
        archiveKeys(5);

        Run run = restoreWhile(() -> archiveKeys(2), "--execute", "--last-per-key");

        assertThat(run.succeeded().err()).contains("Restored 5 records");
    }

    @Test
    void aSelectionThatMayRepeatRecordsExitsWithOne() throws IOException {
        archive(orders(3, 1, now - HOUR, 1));
        Path other = dir.resolve("other");
        try (ArchiveWriter writer = ArchiveWriter.open(other, Map.of())) {
            for (int i = 0; i < 3; i++) {
                writer.append(order(0, now - HOUR + i, "" + i).generation(1).build());
            }
        }

        for (String mode : List.of("--dry-run", "--execute")) {
            Run run = restore("--store", other, "--generation", "all", mode);

            assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
            assertThat(run.err()).contains("Warning: ", "missing or repeated");
        }
    }

    @Test
    void aDeletedPartitionIsNamedAndNothingIsSent() throws Exception {
        String lost = topic + "-lost";
        List<ArchivedRecord> records = archive(orders(2, 2, now - HOUR, 1));
        archive(List.of(ArchivedRecord.builder(lost, 0).timestamp(now).build()));
        Utils.delete(store().resolve(topic + "-1").toFile());
        Utils.delete(store().resolve(lost + "-0").toFile());

        Run run = restore("--execute");

        assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
        assertThat(run.err()).contains("Error: ", topic + "-1");
        assertThat(exists(topic)).isFalse();

        Run skipping = restore("--execute", "--skip-damaged", "-t", lost);

        assertThat(skipping.exitCode()).isEqualTo(1);
        assertThat(skipping.err()).contains(topic + "-1", lost + "-0");
        assertThat(consumed(topic)).isEqualTo(expected(records.subList(0, 1)));
        assertThat(exists(lost)).isFalse();
    }

    @Test
    void aCreatedTopicKeepsWhatItIsGivenAndThePlanSaysWhatIsUnknown() throws Exception {
        archive(orders(3, 1, now - 6 * DAY, 1));
        broker.createTopic(topic + "-existing", 1);

        assertThat(restore("--execute").succeeded().out())
                .contains("retention.ms=-1", "does not know", "cleanup.policy", "min.insync.replicas");
        restore("--execute", "--rename", topic + "=" + topic + "-own", "--topic-config", "retention.ms=" + 9 * DAY)
                .succeeded();

        assertThat(setting(topic, "retention.ms")).isEqualTo("-1");
        assertThat(setting(topic + "-own", "retention.ms")).isEqualTo(Long.toString(9 * DAY));
        assertThat(restore("--rename", topic + "=" + topic + "-existing")
                        .succeeded()
                        .out())
                .contains("delete the oldest in 23h");
    }

    @Test
    void emptyTopicsAreCreatedOrNamed() throws Exception {
        String empty = topic + "-empty";
        String existing = topic + "-existing";
        List<ArchivedRecord> records = archive(orders(3, 1, now - HOUR, 1));
        try (ArchiveWriter writer = ArchiveWriter.open(store(), Map.of())) {
            writer.partition(empty, 1);
            writer.partition(existing, 0);
        }
        restore("--execute", "--rename", topic + "=" + existing).succeeded();

        Run run = restore("--execute", "-t", empty, "-t", existing);

        assertThat(run.succeeded().out())
                .contains(empty + " -> " + empty + ": no records", existing + " -> " + existing + ": no records");
        assertThat(consumed(topic)).isEqualTo(expected(records));
        assertThat(consumed(existing)).hasSize(3);
        assertThat(broker.admin()
                        .describeTopics(List.of(empty))
                        .allTopicNames()
                        .get()
                        .get(empty)
                        .partitions())
                .hasSize(2);
        run(
                        "",
                        "restore",
                        "--store",
                        store(),
                        "-t",
                        empty,
                        "--rename",
                        empty + "=" + empty + "2",
                        "--execute",
                        "-b",
                        broker.bootstrapServers())
                .succeeded();
        assertThat(exists(empty + "2")).isTrue();
    }

    @Test
    void aShortTimeoutNeedsNoOtherSetting() throws IOException {
        archive(orders(3, 1, now - HOUR, 1));
        Path config = clientConfig("default.api.timeout.ms=15000");

        restore("--execute", "-c", 1, "--command-config", config).succeeded();
        restore("--execute", "--resume", "--command-config", clientConfig("delivery.timeout.ms=15000"))
                .succeeded();

        assertThat(consumed(topic)).hasSize(3);
    }

    @Test
    void aClusterThatValidatesATopicWithoutItsSettings() throws Exception {
        List<ArchivedRecord> records = archive(orders(3, 1, now - 30 * DAY, 1));
        AtomicInteger validations = new AtomicInteger();
        // Redpanda answers validateOnly with the cluster's defaults, whatever settings were asked for.
        BrokerProxy.Fault redpanda = exchange -> {
            ByteBuffer bytes = ByteBuffer.wrap(exchange.request);
            RequestHeader header = RequestHeader.parse(bytes);
            if (header.apiKey() == ApiKeys.CREATE_TOPICS) {
                var data = new CreateTopicsRequestData(new ByteBufferAccessor(bytes), header.apiVersion());
                if (data.validateOnly()) {
                    validations.incrementAndGet();
                    data.topics().forEach(each -> each.configs().clear());
                    exchange.request = Utils.toArray(
                            new CreateTopicsRequest(data, header.apiVersion()).serializeWithHeader(header));
                }
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(redpanda, broker)) {
            restoreTo(proxy.address(), "--topic-config", "retention.ms=1000").refused("retention.ms=1000,");
            restoreTo(proxy.address(), "--topic-config", "retention.ms=soon").refused("retention.ms=soon");
            restoreTo(proxy.address(), "--execute").succeeded();
        }

        assertThat(validations).hasPositiveValue();
        assertThat(consumed(topic)).isEqualTo(expected(records));
        assertThat(setting(topic, "retention.ms")).isEqualTo("-1");
    }

    /** It still has one limit for timestamps in both directions, and allows small segments. */
    @Nested
    class OnKafka39 {
        private static final String DIFFERENCE = "message.timestamp.difference.max.ms";
        private static final String NO_LIMIT = Long.toString(Long.MAX_VALUE);

        private static LocalCluster cluster;
        private static Broker older;

        @BeforeAll
        static void start(@TempDir Path home) throws IOException {
            cluster = LocalCluster.startKafka39(
                    home, Map.of("log." + DIFFERENCE, Long.toString(DAY), "log.retention.bytes", "1000000000"));
            older = cluster.broker();
        }

        @AfterAll
        static void stop() {
            cluster.close();
        }

        @Test
        void aTopicsLimitOnTimestampsIsRefusedInThePlan() throws IOException {
            List<ArchivedRecord> records = archive(orders(3, 1, now - 2 * HOUR, 1));
            String before = "message.timestamp.before.max.ms";
            older.createTopic(topic, 1, Map.of(DIFFERENCE, Long.toString(HOUR), before, NO_LIMIT));
            older.createTopic(topic + "-wider", 1, Map.of(DIFFERENCE, Long.toString(HOUR), before, Long.toString(DAY)));

            restoreTo(older.bootstrapServers()).refused(DIFFERENCE + "=" + HOUR, "reject");
            restoreTo(older.bootstrapServers(), "--execute", "--rename", topic + "=" + topic + "-wider")
                    .succeeded();

            assertThat(consumed(older, topic + "-wider")).isEqualTo(expected(records));
        }

        @Test
        void aCreatedTopicIsFreedOfTheBrokersLimits() throws IOException {
            List<ArchivedRecord> records = archive(orders(3, 1, now - 30 * DAY, 30 * DAY));

            Run run = restoreTo(older.bootstrapServers(), "--execute");

            assertThat(run.succeeded().out()).contains(DIFFERENCE + "=" + NO_LIMIT, "retention.bytes=-1");
            assertThat(consumed(older, topic)).isEqualTo(expected(records));
        }

        @Test
        void batchesFitSmallSegments() throws IOException {
            List<ArchivedRecord> records = archive(orders(30_000, 1, now - HOUR, 0));
            older.createTopic(topic, 1, Map.of("segment.bytes", "100000"));

            restoreTo(older.bootstrapServers(), "--execute", "--command-config", clientConfig("linger.ms=500"))
                    .succeeded();

            assertSameRecords(consumed(older, topic), expected(records));
        }

        @Test
        void aRecordLargerThanASegmentIsRefusedInThePlan() throws IOException {
            archive(List.of(order(0, now, "large").value(new byte[100_000]).build()));
            older.createTopic(topic, 1, Map.of("segment.bytes", "100000"));

            restoreTo(older.bootstrapServers()).refused("segment.bytes=100000", "reject a record");
        }
    }
}
