package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Brokers are killed, frozen and throttled under a restore of old records, and each record arrives once. */
@Timeout(600)
@DisabledOnOs(OS.WINDOWS)
class RestoreOutageIT extends RestoreFixture {
    private static final boolean FULL = Boolean.getBoolean("backspool.full");

    private static LocalCluster cluster;
    private static Broker first;
    private static Broker second;

    @BeforeAll
    static void startTwoBrokers(@TempDir Path home) throws IOException {
        // A broker that has forgotten the producer also takes what it would otherwise know for a repeat.
        cluster = LocalCluster.start(
                home, Map.of("broker.session.timeout.ms", "6000", "producer.id.expiration.check.interval.ms", "100"));
        first = cluster.broker();
        second = cluster.startBroker();
    }

    @AfterAll
    static void stopThem() {
        cluster.close();
    }

    /** The first of the replicas leads. */
    private static void createOn(String name, int partitions, Integer... replicas) throws Exception {
        await().atMost(Duration.ofMinutes(2))
                .until(() -> first.admin().describeCluster().nodes().get().size() == 2);
        Map<Integer, List<Integer>> assignment = new HashMap<>();
        for (int partition = 0; partition < partitions; partition++) {
            assignment.put(partition, List.of(replicas));
        }
        first.admin()
                .createTopics(List.of(new NewTopic(name, assignment)))
                .all()
                .get();
        for (Broker each : List.of(first, second)) {
            await().atMost(Duration.ofMinutes(2))
                    .ignoreExceptions()
                    .until(() -> each.readCommitted(name).isEmpty());
        }
    }

    private static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    @Test
    void aBrokerIsKilledBetweenStoringRecordsAndSayingSo() throws Exception {
        List<ArchivedRecord> records = archive(yearOldOrders(FULL ? 120_000 : 30_000, 2));
        String appended = topic + "-appended";
        createOn(topic, 2, 1);
        createOn(appended, 2, 1);
        CountDownLatch stored = new CountDownLatch(2);
        CountDownLatch killed = new CountDownLatch(1);
        BrokerProxy.Fault lostAnswer = exchange -> {
            if (exchange.isProduce(3)) {
                exchange.forward();
                stored.countDown();
                killed.await();
                exchange.cut();
            }
        };
        try (BrokerProxy plain = new BrokerProxy(lostAnswer, first, second);
                BrokerProxy appending = new BrokerProxy(lostAnswer, first, second)) {
            List<Future<Run>> restores = List.of(
                    inBackground(() -> restoreTo(plain.address(), "--execute")),
                    inBackground(() -> restoreTo(
                            appending.address(), "--execute", "--append", "--rename", topic + "=" + appended)));
            stored.await();

            // Frozen first, so that the clients learn nothing from it before it dies.
            first.freeze();
            killed.countDown();
            first.crashAndRestart();

            assertThat(restores.get(1).get().succeeded().err()).contains("Restored");
            assertSameRecords(consumed(first, appended), expected(records));
            restores.get(0).get().succeeded();
            assertSameRecords(consumed(first, topic), expected(records));
        }
    }

    @Test
    void aFrozenBrokerStoresARequestLongAfterItsTimeout() throws Exception {
        List<ArchivedRecord> records = archive(yearOldOrders(20_000, 1));
        createOn(topic, 1, 2);
        Path config = clientConfig("request.timeout.ms=2000");
        CountDownLatch stored = new CountDownLatch(1);
        BrokerProxy.Fault stall = exchange -> {
            if (exchange.isProduce(3)) {
                second.freeze();
                try {
                    Thread.sleep(3000);
                } finally {
                    second.thaw();
                }
                // As behind a slow disk, the broker answers others well before it gets to this request.
                Thread.sleep(4000);
                exchange.forward();
                stored.countDown();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(stall, first, second)) {
            restoreTo(proxy.address(), "--execute", "--command-config", config).succeeded();
            stored.await();

            assertSameRecords(consumed(first, topic), expected(records));
        }
    }

    @Test
    void aFrozenLeaderIsReplacedAndWasTheOnlyAddressGiven() throws Exception {
        List<ArchivedRecord> records = archive(yearOldOrders(20_000, 1));
        createOn(topic, 1, 2, 1);
        BrokerProxy.Fault freeze = exchange -> {
            if (exchange.isProduce(3)) {
                exchange.forward();
                second.freeze();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(freeze, second, first)) {
            restoreTo(proxy.address(), "--execute").succeeded();

            assertSameRecords(consumed(first, topic), expected(records));
        } finally {
            second.thaw();
        }
    }

    @Test
    void recordsThatAwaitAFrozenFollowerAreNotSentAgain() throws Exception {
        List<ArchivedRecord> records = archive(yearOldOrders(20_000, 1));
        createOn(topic, 1, 1, 2);
        BrokerProxy.Fault hidden = exchange -> {
            if (exchange.isProduce(3)) {
                second.freeze();
                exchange.cut();
                exchange.forward();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(hidden, first, second)) {
            restoreTo(proxy.address(), "--execute").succeeded();

            assertSameRecords(consumed(first, topic), expected(records));
        } finally {
            second.thaw();
        }
    }

    @Test
    void resumeWaitsForRecordsThatAwaitAFrozenFollower() throws Exception {
        List<ArchivedRecord> records = archive(orders(3, 1, now - 365 * DAY, 1));
        createOn(topic, 1, 1, 2);
        Path config = clientConfig("default.api.timeout.ms=60000", "request.timeout.ms=1000");
        ArchivedRecord sent = records.get(0);
        try (Producer<byte[], byte[]> earlier = first.producer(Map.of("acks", "1"))) {
            earlier.partitionsFor(topic);
            second.freeze();
            earlier.send(new ProducerRecord<>(topic, 0, sent.timestamp(), sent.key(), sent.value()))
                    .get();

            restoreTo(first.bootstrapServers(), "--execute", "--resume", "--command-config", config)
                    .succeeded();

            assertSameRecords(consumed(first, topic), expected(records));
        } finally {
            second.thaw();
        }
    }

    @Test
    void aQuotaSlowsARestoreAndDoesNotEndIt() throws Exception {
        List<ArchivedRecord> records = archive(yearOldOrders(FULL ? 185_000 : 22_000, 1));
        createOn(topic, 1, 1);
        ClientQuotaAlteration quota = new ClientQuotaAlteration(
                new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, topic)),
                List.of(new ClientQuotaAlteration.Op("producer_byte_rate", (FULL ? 128 : 256) * 1024.0)));
        first.admin().alterClientQuotas(List.of(quota)).all().get();
        Path config = FULL
                ? clientConfig("client.id=" + topic)
                : clientConfig("client.id=" + topic, "request.timeout.ms=2500", "delivery.timeout.ms=3000");

        restoreTo(first.bootstrapServers(), "--execute", "--command-config", config)
                .succeeded();

        assertSameRecords(consumed(first, topic), expected(records));
    }
}
