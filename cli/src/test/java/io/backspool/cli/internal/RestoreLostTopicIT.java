package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.ArchiveWriter;
import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A topic was lost, and is brought back whole. */
class RestoreLostTopicIT extends RestoreFixture {
    private static byte[] noise(int bytes) {
        byte[] noise = new byte[bytes];
        new Random(bytes).nextBytes(noise);
        return noise;
    }

    private long held(int partition) throws Exception {
        TopicPartition id = new TopicPartition(topic, partition);
        return broker.admin()
                .listOffsets(Map.of(id, OffsetSpec.latest()))
                .partitionResult(id)
                .get()
                .offset();
    }

    @Test
    void theDefaultIsAPlanThatChangesNothing() throws Exception {
        archive(orders(30, 3, now - HOUR, 1000));

        for (Run plan : List.of(restore(), restore("--execute", "--dry-run"))) {
            assertThat(plan.succeeded().out())
                    .contains(
                            broker.admin().describeCluster().clusterId().get(),
                            "Window: ",
                            topic + " -> " + topic + ": 30 records",
                            "partitions 0-2",
                            "created with 3 partitions",
                            "Offsets are new");
            assertThat(plan.err()).contains("--execute");
        }
        assertThat(exists(topic)).isFalse();
    }

    @Test
    void aConsumerReadsWhatWasArchivedWithNoHeaderAdded() throws Exception {
        List<ArchivedRecord> records = new ArrayList<>(orders(3000, 3, now - HOUR, 1));
        records.add(order(0, now - 2 * HOUR, "late").offset(5000).build());
        records.add(order(1, now, "null").key(null).value(null).build());
        records.add(order(1, now, "empty").key(new byte[0]).value(new byte[0]).build());
        records.add(order(2, now, "headers")
                .header("h", noise(9))
                .header("é", null)
                .header("h", new byte[0])
                .build());
        records.add(order(4, now, "stamped")
                .timestamp(now - 5, TimestampType.LOG_APPEND)
                .build());
        archive(records);

        assertThat(restore("--execute").succeeded().err()).contains("Restored 3,005 records, with new offsets");

        assertThat(consumed(topic)).isEqualTo(expected(records));
    }

    @Test
    void aMissingTopicIsFittedToOldFutureAndLargeRecords() throws Exception {
        List<ArchivedRecord> records = archive(List.of(
                order(0, 0, "ancient").build(),
                order(0, now + 30 * DAY, "future").build(),
                order(0, now, "large").value(noise(40 << 20)).build(),
                order(0, now, "last").build()));

        Run run = restore("--execute", "--topic-config", "segment.ms=60000", "--replication-factor", 1);

        assertThat(run.succeeded().out())
                .contains("retention.ms=-1", "max.message.bytes=", "message.timestamp.after.max.ms=");
        assertThat(consumed(topic)).isEqualTo(expected(records));
        assertThat(setting(topic, "retention.ms")).isEqualTo("-1");
        assertThat(setting(topic, "segment.ms")).isEqualTo("60000");
    }

    @Test
    void aRecordWithoutATimestampGetsOneAndThePlanSaysSo() throws IOException {
        archive(List.of(order(0, ArchivedRecord.NO_TIMESTAMP, "untimed").build()));

        assertThat(restore("--execute").succeeded().out())
                .contains("1 record without a timestamp: Kafka will assign one");

        assertThat(consumed(topic).get(0).timestamp()).isBetween(now, System.currentTimeMillis());
        assertThat(restore("--execute", "--resume").succeeded().err()).contains("Restored 0 records");
    }

    @ParameterizedTest
    @ValueSource(strings = {"keep", "key"})
    void afterAKillResumeFinishesWithNoDuplicate(String partitioning) throws Exception {
        // At their own pace, the last records are an hour away, so the kill always comes midway.
        List<ArchivedRecord> records = new ArrayList<>(orders(20_000, 3, now - 2 * HOUR, 1));
        records.addAll(orders(100, 3, now - HOUR, 1));
        records.set(7, order(1, now - 2 * HOUR + 7, "keyless").key(null).build());
        archive(records);
        Process first = fork("128m", "--execute", "--speed", 1, "--partitioning", partitioning);
        try {
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> held(0) > 100);
        } finally {
            first.destroyForcibly().waitFor();
        }

        restore("--execute", "--partitioning", partitioning).refused("already holds", "--resume");
        Run resumed = restore("--execute", "--resume", "--partitioning", partitioning);

        assertThat(resumed.succeeded().err()).contains("An earlier run had restored");
        restore("--execute", "--partitioning", partitioning, "--rename", topic + "=" + topic + "-whole")
                .succeeded();
        assertThat(consumed(topic)).hasSameSizeAs(records).isEqualTo(consumed(topic + "-whole"));
    }

    @Test
    void aSignalEndsItWithACountAndTheWayForward() throws Exception {
        archive(orders(3, 1, now - 3 * HOUR, HOUR));
        Process restore = fork("128m", "--execute", "--speed", 1);
        try {
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> held(0) == 1);
            restore.destroy();

            assertThat(restore.waitFor()).isNotZero();
            assertThat(dir.resolve("output")).content().contains("interrupted", "Restored 1 of 3 records", "--resume");
        } finally {
            restore.destroyForcibly();
        }
    }

    @Test
    void resumeRefusesATargetThatDisagreesWithTheArchive() throws IOException {
        archive(orders(4, 1, now - HOUR, 1000));
        restore("--execute", "-c", 2).succeeded();

        restore("--execute", "--resume", "-c", 1).refused("holds 2 records", "only 1");
        restore("--execute", "--resume", "--from-offset", 1).refused("Cannot resume", topic + "-0");
        broker.produce(
                List.of(new ProducerRecord<>(topic, 0, now - HOUR + 2000, "key 2".getBytes(UTF_8), new byte[0])));
        restore("--execute", "--resume").refused("Cannot resume", "the last is not the one");

        assertThat(consumed(topic)).hasSize(3);
    }

    @Test
    void aProducersInterceptorDoesNotStopItReadingTheTarget() throws IOException {
        List<ArchivedRecord> records = orders(4, 1, now - HOUR, 1000);
        archive(records);
        restore("--execute", "-c", 2).succeeded();
        Path config = Files.writeString(
                dir.resolve("client.properties"), "interceptor.classes=" + PassThrough.class.getName());

        restore("--execute", "--resume", "--command-config", config).succeeded();

        assertThat(consumed(topic)).isEqualTo(expected(records));
    }

    /** An interceptor that no consumer accepts. */
    public static final class PassThrough implements ProducerInterceptor<byte[], byte[]> {
        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            return record;
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @Test
    void aRejectedLastSendExitsWithOneAndTheCount() throws IOException {
        broker.createTopic(topic, 1);
        List<ArchivedRecord> records = new ArrayList<>(orders(10, 1, now - HOUR, 1));
        records.add(order(0, now, "large").value(noise(2 << 20)).build());
        archive(records);
        // Only the broker can tell whether a record fits once it is compressed.
        Path config = Files.writeString(dir.resolve("client.properties"), "compression.type=lz4\n");

        Run run = restore("--execute", "--command-config", config);

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).contains(topic + "-0", "larger than", "Restored 10 of 11 records", "--resume");
        assertThat(consumed(topic)).isEqualTo(expected(records.subList(0, 10)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10})
    void nothingIsSentBehindARejectedRecord(int rejected) throws IOException {
        broker.createTopic(topic, 1);
        List<ArchivedRecord> records = new ArrayList<>(orders(50_000, 1, now - HOUR, 0));
        records.set(rejected, order(0, now, "large").value(noise(2 << 20)).build());
        archive(records);
        Path config = Files.writeString(dir.resolve("client.properties"), "compression.type=lz4\n");

        assertThat(restore("--execute", "--command-config", config).exitCode()).isEqualTo(1);

        assertThat(consumed(topic)).isEqualTo(expected(records.subList(0, rejected)));
    }

    @Test
    void moreThanTheHeapHoldsIsRestored() throws Exception {
        byte[] value = new byte[10_000];
        try (ArchiveWriter writer = ArchiveWriter.open(store(), Map.of())) {
            for (int i = 0; i < 20_000; i++) {
                writer.append(order(0, now, "same").value(value).build());
            }
        }

        assertThat(fork("96m", "--execute").waitFor())
                .as(Files.readString(dir.resolve("output")))
                .isZero();

        assertThat(held(0)).isEqualTo(20_000);
        broker.deleteTopic(topic);
    }

    @Test
    void recordsThatAreAboutToExpireGetATopicThatKeepsThemOrAWarning() throws Exception {
        archive(orders(1, 1, now - 7 * DAY + HOUR / 4, 1));
        broker.createTopic(topic + "-existing", 1);

        assertThat(restore("--rename", topic + "=" + topic + "-existing")
                        .succeeded()
                        .out())
                .contains("will soon delete");
        assertThat(restore("--execute").succeeded().out()).doesNotContain("will soon delete");

        assertThat(setting(topic, "retention.ms")).isEqualTo("-1");
    }

    @Test
    void resumeNamesDeletionAsACauseOfDisagreement() throws Exception {
        archive(orders(10, 1, now - HOUR, 1));
        restore("--execute", "-c", 6).succeeded();
        broker.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                .all()
                .get();

        restore("--execute", "--resume").refused("Cannot resume", "Kafka has deleted some");
    }

    @Test
    void damageStopsThePlanUnlessSkippedAndAlwaysExitsWithOne() throws Exception {
        List<ArchivedRecord> records = archive(orders(2, 2, now - HOUR, 1));
        Path log = store().resolve(topic + "-1/00000000000000000000.log");
        byte[] bytes = Files.readAllBytes(log);
        bytes[bytes.length - 3] ^= 1;
        Files.write(log, bytes);

        for (Run run : List.of(
                restore("--execute"), restore("--skip-damaged"), restore("--skip-damaged", "--execute", "-p", 1))) {
            assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
            assertThat(run.err()).contains("is damaged");
        }
        assertThat(exists(topic)).isFalse();

        assertThat(restore("--skip-damaged", "--execute").exitCode()).isEqualTo(1);
        assertThat(consumed(topic)).isEqualTo(expected(records.subList(0, 1)));
    }

    @Test
    void aBrokerThatStopsMidwayIsNamedAsTheCause() throws Exception {
        archive(orders(1000, 1, now - HOUR, 100));
        Path config = Files.writeString(
                dir.resolve("client.properties"),
                "max.block.ms=5000\nrequest.timeout.ms=4000\ndelivery.timeout.ms=5000\n");
        try (LocalCluster cluster = LocalCluster.start(Files.createDirectory(dir.resolve("cluster")))) {
            Broker own = cluster.broker();
            own.createTopic(topic, 1);
            CompletableFuture<Run> restore = CompletableFuture.supplyAsync(() -> run(
                    "",
                    "restore",
                    "--store",
                    store(),
                    "-t",
                    topic,
                    "-b",
                    own.bootstrapServers(),
                    "--command-config",
                    config,
                    "--speed",
                    1,
                    "--execute"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !own.readCommitted(topic).isEmpty());

            own.stop();

            assertThat(restore.get().exitCode()).isEqualTo(1);
            assertThat(restore.get().err())
                    .contains("The cluster has stopped answering", "of 1,000 records", "--resume");
        }
    }
}
