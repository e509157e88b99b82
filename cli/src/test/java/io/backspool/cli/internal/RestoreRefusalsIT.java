package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a restore refuses before it sends anything. */
class RestoreRefusalsIT extends RestoreFixture {
    @Test
    void tooFewPartitions() throws IOException {
        archive(orders(6, 3, now, 1));
        broker.createTopic(topic, 2);

        restore("--execute").refused("has 2 partitions", "needs 3", "--partitioning key");

        assertThat(consumed(topic)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "retention.ms, 3600000, -2, at once delete",
        "message.timestamp.before.max.ms, 3600000, -2, reject",
        "message.timestamp.after.max.ms, 3600000, 2, reject",
        "message.timestamp.type, LogAppendTime, 0, replace the timestamps"
    })
    void timestampsThatTheTargetWouldNotKeep(String setting, String value, int hours, String harm) throws Exception {
        archive(List.of(
                order(0, now, "fine").build(),
                order(0, now + hours * HOUR, "not").build()));
        restore("--execute", "--topic-config", setting + "=" + value).refused(setting, harm, "Leave that out");
        assertThat(exists(topic)).isFalse();
        broker.createTopic(topic, 1, Map.of(setting, value));

        restore("--execute").refused(setting + "=" + value, harm, "--timestamps now");

        assertThat(consumed(topic)).isEmpty();
        restore("--execute", "--timestamps", "now").succeeded();
    }

    @Test
    void shiftedTimestampsThatWouldRunAheadOfTheClock() throws IOException {
        archive(orders(3, 1, now - DAY, HOUR));
        broker.createTopic(topic, 1);

        restore("--timestamps", "shift").refused("2h ahead", "--speed");
        assertThat(restore("--timestamps", "shift", "--speed", 4).succeeded().out())
                .contains("takes 30m");
    }

    @Test
    void aRecordOneByteLargerThanTheTargetTakes() throws IOException {
        archive(List.of(order(0, now, "k")
                .value(new byte[1000])
                .header("h", new byte[200])
                .build()));
        broker.createTopic(topic + "-tight", 1, Map.of("max.message.bytes", "1279"));
        broker.createTopic(topic, 1, Map.of("max.message.bytes", "1278"));

        restore("--execute").refused("max.message.bytes=1278");
        restore("--execute", "--rename", topic + "=" + topic + "-tight").succeeded();
    }

    @Test
    void aSelectionThatSpansGenerations() throws IOException {
        List<ArchivedRecord> records = archive(List.of(
                order(0, now - HOUR, "old").build(),
                order(0, now, "new").generation(1).build()));

        restore("--execute").refused("generations 0, 1", "--generation all");
        restore("--last", "30m").succeeded();
        restore("--execute", "--generation", 1, "--rename", topic + "=" + topic + "-new")
                .succeeded();
        restore("--execute", "--generation", "all").succeeded();

        assertThat(consumed(topic + "-new")).isEqualTo(expected(records.subList(1, 2)));
        assertThat(consumed(topic)).isEqualTo(expected(records));
    }

    @Test
    void appendingToACompactedTopicUnlessForced() throws IOException {
        archive(orders(2, 1, now - 30 * DAY, 1));
        broker.createTopic(topic, 1, Map.of("cleanup.policy", "compact"));
        restore("--execute").succeeded();

        restore("--execute", "--append").refused("is compacted", "--force");
        restore("--execute", "--append", "--force").succeeded();

        assertThat(consumed(topic)).hasSize(4);
    }

    @Test
    void everyReasonIsGivenAtOnce() throws IOException {
        archive(List.of(order(1, now, "keyless").key(null).build()));
        broker.createTopic(topic, 1, Map.of("cleanup.policy", "compact"));

        restore("--execute").refused("1 record without a key", "--partitioning key", "Nothing was sent");
    }

    @Test
    void aTopicThatTheClusterWouldNotCreate() throws IOException {
        archive(orders(1, 1, now, 1));

        restore("--replication-factor", 3).refused("Cannot create " + topic, "replication factor");
        restore("--topic-config", "retension.ms=1").refused("retension.ms");
        restore("--rename", topic + "=no spaces").refused("no spaces");
        restore("--rename", topic + "=__consumer_offsets").refused("Only Kafka itself");
        restore("--rename", "retry=" + topic).refused("'retry'", "ARCHIVED=TARGET");
    }

    @Test
    void optionsThatContradictEachOtherOrAreMissing() throws IOException {
        archive(orders(1, 1, now, 1));

        restore("--append", "--resume").refused("--resume", "--append");
        restore("--force").refused("--append");
        restore("--speed", 0).refused("--speed");
        restore("--from-file", "-").refused("either --store or --from-file");
        restore("--command-config", dir.resolve("absent")).refused("absent", "no such file");
        run("", "restore", "--store", store(), "-b", broker.bootstrapServers()).refused("--all-topics");
    }

    @Test
    void aProducersSettingThatIsWrongAlreadyInThePlan() throws IOException {
        archive(orders(1, 1, now, 1));
        Path config = Files.writeString(dir.resolve("client.properties"), "linger.ms=soon\n");

        restore("--command-config", config).refused("linger.ms");
    }

    @Test
    void anEmptyWindowCreatesNothing() throws Exception {
        archive(orders(1, 1, now - DAY, 1));

        assertThat(restore("--last", "1h", "--execute").succeeded().err())
                .contains("The store covers", "Nothing was sent");

        assertThat(exists(topic)).isFalse();
    }

    @Test
    void aBrokerThatDoesNotAnswer() throws IOException {
        archive(orders(1, 1, now, 1));
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            String address = "127.0.0.1:" + silent.getLocalPort();

            Run run = run("", "restore", "--store", store(), "-t", topic, "-b", address, "--execute");

            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.err()).contains("No broker answers at " + address).hasLineCount(1);
        }
    }

    @Test
    void aBrokerThatPausesAfterItsFirstAnswerIsWaitedForThoughAConnectionHasFailed() throws IOException {
        archive(orders(1, 1, now, 1));
        AtomicBoolean cut = new AtomicBoolean();
        AtomicBoolean paused = new AtomicBoolean();
        BrokerProxy.Fault pause = exchange -> {
            if (!cut.getAndSet(true)) {
                exchange.cut();
            } else if (exchange.is(ApiKeys.METADATA) && !paused.getAndSet(true)) {
                Thread.sleep(6500);
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(pause, broker)) {
            Run run = run("", "restore", "--store", store(), "-t", topic, "-b", proxy.address());

            assertThat(run.exitCode()).as(run.err()).isZero();
            assertThat(paused).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"2147483647, partition field", "2000000000, partition field", "50000, 'with 50,001 partitions'"})
    void aPartitionNumberThatNoTopicHas(int partition, String cause) {
        String line = Run.json("{'partition':" + partition + "}");

        run(line, "restore", "--from-file", "-", "-t", topic, "-b", broker.bootstrapServers(), "--execute")
                .refused(topic, cause);
    }
}
