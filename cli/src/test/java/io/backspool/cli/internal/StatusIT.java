package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.backspool.ArchiveWriter;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.RecoveryPoint;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;

class StatusIT extends RestoreFixture {
    private ProducerRecord<byte[], byte[]> record(int partition, long timestamp, String value) {
        return new ProducerRecord<>(topic, partition, timestamp, null, value.getBytes(UTF_8));
    }

    private void produce(int partition, int count, long timestamp) {
        broker.produce(IntStream.range(0, count)
                .mapToObj(i -> record(partition, timestamp, "value " + i))
                .toList());
    }

    /** Archives a range of each partition's offsets. */
    private void archive(Path store, int generation, long from, long to) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (ConsumerRecord<byte[], byte[]> record : broker.readCommitted(topic)) {
                if (record.offset() >= from && record.offset() < to) {
                    writer.append(ArchivedRecord.builder(topic, record.partition())
                            .generation(generation)
                            .offset(record.offset())
                            .timestamp(record.timestamp())
                            .value(record.value())
                            .build());
                }
            }
        }
    }

    private void archiveAll() throws IOException {
        archive(store(), 0, 0, Long.MAX_VALUE);
    }

    private Object[] status(String servers, Object... options) {
        return Stream.concat(Stream.of("status", "--store", store(), "-b", servers), Stream.of(options))
                .toArray();
    }

    /** The JSON for this test's topic. The exit code must agree with it. */
    private JsonNode check(Object... options) throws IOException {
        Run run = run(
                "",
                status(
                        broker.bootstrapServers(),
                        Stream.concat(Stream.of("--json", "-t", topic), Stream.of(options))
                                .toArray()));
        JsonNode status = new ObjectMapper().readTree(run.out());
        assertThat(run.exitCode()).as(run.err()).isEqualTo(status.path("ok").asBoolean() ? 0 : 1);
        assertThat(status.get("reasons").isEmpty()).isEqualTo(run.exitCode() == 0);
        return status;
    }

    private List<String> reasons(Object... options) throws IOException {
        return check(options).get("reasons").findValuesAsText("kind");
    }

    @Test
    void markersAbortedRecordsAndOpenTransactionsAreNotLag() throws Exception {
        broker.createTopic(topic, 2);
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(record(0, now - HOUR, "committed"));
            producer.commitTransaction();
            producer.beginTransaction();
            producer.send(record(0, now - HOUR, "aborted")).get();
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(record(0, now - HOUR, "open")).get();
            archiveAll();

            JsonNode status = check("--max-lag", "0");

            assertThat(status.get("reasons")).isEmpty();
            assertThat(status.get("lag_ms").asLong(-1)).isZero();
            assertThat(status.get("warnings").findValuesAsText("kind")).containsExactly("open_transaction", "snapshot");
            producer.commitTransaction();
        }
        await().until(() -> broker.readCommitted(topic).size() == 2);
        assertThat(reasons()).containsExactly("lag");
    }

    @Test
    void aTransactionHangsIfTheCoordinatorKnowsOnlyAnotherInItsPartition() throws Exception {
        broker.createTopic(topic, 1);
        produce(0, 1, now);
        archiveAll();
        BrokerProxy.Fault forgetful = exchange -> {
            if (exchange.is(ApiKeys.LIST_TRANSACTIONS)) {
                // The producer's ID follows the transaction's.
                byte[] answer = exchange.forward();
                String id = topic + "-hung";
                answer[new String(answer, ISO_8859_1).indexOf(id) + id.length()] = 1;
            }
        };
        try (Producer<byte[], byte[]> hung = broker.producer(Map.of("transactional.id", topic + "-hung"));
                Producer<byte[], byte[]> live = broker.producer(Map.of("transactional.id", topic + "-live"));
                BrokerProxy proxy = new BrokerProxy(forgetful, broker)) {
            for (Producer<byte[], byte[]> producer : List.of(hung, live)) {
                producer.initTransactions();
                producer.beginTransaction();
                producer.send(record(0, now - HOUR, "open")).get();
            }
            assertThat(reasons()).isEmpty();

            Run run = run("", status(proxy.address(), "-t", topic));

            assertThat(run.exitCode()).isOne();
            assertThat(run.out()).contains("open_transaction: ", "at offset 1", "find-hanging");
        }
    }

    @Test
    void aSinkThatBeganLateIsAReasonUnlessItMayHaveFiltered() throws Exception {
        broker.createTopic(topic, 1);
        produce(0, 4, now);
        archive(store(), 0, 2, 4);

        updatePoint(point -> point.marked(new RecordFingerprint(3, now, 0)));
        assertThat(reasons()).containsExactly("missing_records");
        updatePoint(RecoveryPoint::asTransformed);
        assertThat(reasons()).isEmpty();
    }

    private void updatePoint(UnaryOperator<RecoveryPoint> change) throws IOException {
        try (StoreWriter store =
                StoreWriter.open(Disk.local(), InstantSource.system(), store(), StoreSettings.parse(Map.of()))) {
            store.open(new io.backspool.internal.log.TopicPartition(topic, 0)).updatePoint(change);
        }
    }

    @Test
    void anEarlierLifeNeitherHidesLagNorCountsAgainstAnEmptyPartition() throws Exception {
        broker.createTopic(topic, 2);
        produce(0, 9, now - DAY);
        produce(1, 1, now - DAY);
        archiveAll();
        broker.deleteTopic(topic);
        broker.createTopic(topic, 2);
        produce(0, 2, now - HOUR);
        Path other = dir.resolve("other");
        archive(other, 1, 0, 1);

        assertThat(reasons("--store", other)).containsExactly("lag");
        archive(store(), 1, 0, 2);
        assertThat(reasons()).isEmpty();
        produce(1, 1, now);
        assertThat(reasons()).containsExactly("recreated");
    }

    @Test
    void lagIsTheAgeOfTheOldestRecordThatTheArchiveLacks() throws Exception {
        broker.createTopic(topic, 2);
        produce(0, 2, now - DAY);
        produce(1, 1, now - DAY);
        archiveAll();
        produce(0, 1, now - 2 * HOUR);
        produce(0, 1, now);

        JsonNode behind = check("--max-lag", "3h");
        produce(1, 1, now + HOUR / 2);
        JsonNode late = check();

        assertThat(behind.get("reasons")).isEmpty();
        assertThat(behind.get("lag_ms").asLong()).isBetween(2 * HOUR, 3 * HOUR);
        assertThat(late.get("lag_ms").isNull()).isTrue();
        assertThat(late.get("reasons").findValuesAsText("message"))
                .satisfiesExactly(
                        first -> assertThat(first).contains(topic + "-0 has a lag of 2h", "from offset 2 on"),
                        second -> assertThat(second).contains(topic + "-1 is behind", "their age is unknown"));
    }

    @Test
    void whatIsNotArchivedIsNamedUnlessItIsEmptyOrConnects() throws Exception {
        broker.createTopic(topic, 3);
        produce(0, 1, now);
        archiveAll();
        produce(2, 1, now);
        broker.createTopic(topic + "-empty", 1);
        for (String other : List.of("_schemas-" + topic, topic + "-connect-offsets")) {
            broker.createTopic(other, 1);
            broker.produce(List.of(new ProducerRecord<>(other, new byte[1])));
        }

        Run run = run("", status(broker.bootstrapServers(), "--exclude", "(?!.*" + topic + "(-.*)?$).*"));

        assertThat(run.exitCode()).isOne();
        assertThat(run.out())
                .contains(
                        "NOT OK: 2 reasons.",
                        "  not_archived: _schemas-" + topic + " is not archived.",
                        "are not archived: " + topic + "-2.",
                        "Warning: " + topic + "-empty is not archived, but has no records either.",
                        "Checked 5 partitions of 3 topics.");
        assertThat(reasons("--ignore", "not_archived")).isEmpty();
        run("", status(broker.bootstrapServers(), "-t", "no-such-topic")).refused("no-such-topic");
    }

    @Test
    void recordsThatNoStoreHasAreReasons() throws Exception {
        broker.createTopic(topic, 1);
        produce(0, 40, now);
        archive(store(), 0, 10, 20);
        archive(dir.resolve("first"), 0, 0, 10);
        archive(dir.resolve("last"), 0, 30, 40);

        assertThat(reasons()).containsExactly("missing_records");
        assertThat(reasons("--store", dir.resolve("first"))).isEmpty();
        assertThat(check("--store", dir.resolve("first"), "--store", dir.resolve("last"))
                        .toString())
                .contains("offsets 20 to 29 in none of the stores");

        broker.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(40)))
                .all()
                .get();
        assertThat(check().get("reasons").findValuesAsText("message"))
                .containsExactly(topic + "-0 has deleted offsets 20 to 39, which the archive lacks.");
    }

    @Test
    void aRecreatedTopicShowsByItsEndItsRecordsOrItsId() throws Exception {
        broker.createTopic(topic, 1);
        produce(0, 3, now - 1);
        archiveAll();
        broker.deleteTopic(topic);
        assertThat(reasons()).containsExactly("not_in_cluster");

        broker.createTopic(topic, 1);
        produce(0, 2, now);
        assertThat(check().get("reasons").toString()).contains("recreated", "it ends at offset 2");
        produce(0, 1, now);
        assertThat(check().get("reasons").toString()).contains("recreated", "last record, at offset 2");

        Path other = dir.resolve("other");
        archive(other, 1, 0, 2);
        assertThat(check("--store", other)
                        .at("/partitions/0/archive_end_offset")
                        .asLong())
                .isEqualTo(2);
        archive(store(), 1, 0, 3);
        assertThat(reasons()).isEmpty();
        new TopicIdLabel("an-older-id", -1)
                .write(StoreDirectory.open(Disk.local(), store())
                        .generation(new io.backspool.internal.log.TopicPartition(topic, 0), 1));
        assertThat(check().get("reasons").toString()).contains("recreated", "not an-older-id");
    }

    @Test
    void missingFilesAndGapsAreReasons() throws Exception {
        broker.createTopic(topic, 3);
        IntStream.range(0, 3).forEach(partition -> produce(partition, 2, now));
        archiveAll();
        Files.move(store().resolve(topic + "-0"), dir.resolve("removed"));
        Files.writeString(store().resolve(topic + "-1/manifest"), "rubbish");
        Files.delete(store().resolve(topic + "-2/00000000000000000000.log"));

        assertThat(check().get("reasons").toString())
                .contains(topic + "-0 is missing", "manifest is missing or damaged", ".log is missing or cut short");
        assertThat(reasons()).containsOnly("damage");

        run("", "repair", "--store", store(), "--execute");
        assertThat(check().get("reasons").toString()).contains(topic + "-2 has a gap at offsets 0 to 1");
    }

    @Test
    void whatTheClusterDeletedFirstIsAReasonExceptInARepartitionTopic() throws Exception {
        for (String name : List.of(topic, topic + "-repartition", topic + "-SUBSCRIPTION-RESPONSE-0000000014-topic")) {
            broker.createTopic(name, 1);
            broker.produce(Collections.nCopies(10, new ProducerRecord<>(name, "value".getBytes(UTF_8))));
            try (ArchiveWriter writer = ArchiveWriter.open(store(), Map.of())) {
                writer.append(ArchivedRecord.builder(name, 0).offset(0).build());
            }
            broker.admin()
                    .deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(10)))
                    .all()
                    .get();
        }

        JsonNode status = check("--include", topic + "-.*");

        assertThat(status.get("reasons").findValuesAsText("message"))
                .containsExactly(topic + "-0 has deleted offsets 1 to 9, which the archive lacks.");
        assertThat(status.get("warnings").toString()).contains("-repartition-0 has deleted offsets 1 to 9");
    }

    @Test
    void aSnapshotIsDemandedOnlyWithItsOwnLimit() throws Exception {
        broker.createTopic(topic, 1);
        produce(0, 1, now);
        archiveAll();
        assertThat(check().get("warnings").toString()).contains("source.admin.bootstrap.servers");
        assertThat(reasons("--max-snapshot-age", "1h")).containsExactly("snapshot");

        run("", "snapshot", "--store", store(), "-b", broker.bootstrapServers()).succeeded();
        InstantSource tomorrow = InstantSource.offset(InstantSource.system(), Duration.ofDays(1));

        assertThat(check("--max-snapshot-age", "1h").get("warnings")).isEmpty();
        assertThat(Run.at(tomorrow, new byte[0], status(broker.bootstrapServers(), "-t", topic))
                        .succeeded()
                        .out())
                .contains("OK: the archive is current and complete.", "Warning: The last snapshot is 1d");
        assertThat(Run.at(
                                tomorrow,
                                new byte[0],
                                status(broker.bootstrapServers(), "-t", topic, "--max-snapshot-age=1h"))
                        .exitCode())
                .isOne();
    }

    @Test
    void itLogsInAndAClusterThatItCannotAskIsNeverOk() throws Exception {
        broker.createTopic(topic, 1);
        produce(0, 1, now);
        archiveAll();
        for (String password : List.of(PASSWORD, "wrong-horse")) {
            Path login = clientConfig(
                    "security.protocol=SASL_PLAINTEXT",
                    "sasl.mechanism=PLAIN",
                    "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required"
                            + " username=\"restorer\" password=\"" + password + "\";");

            Run run = run("", status(broker.saslBootstrapServers(), "-t", topic, "--command-config", login));

            assertThat(run.exitCode()).as(run.out()).isEqualTo(password.equals(PASSWORD) ? 0 : 1);
            assertThat(run.out() + run.err()).doesNotContain(password);
        }
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Path impatient = clientConfig("default.api.timeout.ms=300");

            Run run = run("", status("127.0.0.1:" + silent.getLocalPort(), "--command-config", impatient));

            assertThat(run.exitCode()).isOne();
            assertThat(run.out()).contains("unreachable: No broker answers");
        }
    }

    @Test
    void manyPartitionsShareTheirRequests() throws Exception {
        int partitions = 60;
        broker.createTopic(topic, partitions);
        broker.produce(IntStream.range(0, 2 * partitions)
                .mapToObj(i -> record(i % partitions, now, "value " + i))
                .toList());
        archive(store(), 0, 0, 1);
        AtomicInteger requests = new AtomicInteger();

        try (BrokerProxy proxy = new BrokerProxy(exchange -> requests.incrementAndGet(), broker)) {
            run("", status(proxy.address(), "-t", topic)).succeeded();
        }

        assertThat(requests.get()).isBetween(5, 40);
    }
}
