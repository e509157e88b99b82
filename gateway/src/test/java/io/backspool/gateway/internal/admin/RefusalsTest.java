package io.backspool.gateway.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.gateway.internal.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Clients keep their default retries, so one that retried would end with a time-out instead of the refusal. */
@Timeout(50)
class RefusalsTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private static TestGateway gateway;

    @BeforeAll
    static void start(@TempDir Path store) throws IOException {
        TestGateway.write(store, "orders", 1, 1);
        gateway = TestGateway.start(store);
    }

    @AfterAll
    static void stop() throws IOException {
        gateway.close();
    }

    private static KafkaProducer<String, String> producer(Map<String, String> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", gateway.bootstrap());
        return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    }

    private static void assertRefused(Future<?> result, String reason) {
        assertThatThrownBy(result::get)
                .cause()
                .isInstanceOf(PolicyViolationException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aProducerIsToldThatItIsReadOnly() {
        for (String idempotence : List.of("true", "false")) {
            try (var producer = producer(Map.of("enable.idempotence", idempotence))) {
                assertRefused(producer.send(new ProducerRecord<>("orders", "first")), "read-only");
                assertRefused(producer.send(new ProducerRecord<>("orders", "second")), "read-only");
            }
        }
        assertThat(gateway.warnings()).anyMatch(line -> line.contains("is a producer"));
    }

    @Test
    void aProducerThatWaitsForAnUnknownTopicIsWarnedOf(@TempDir Path store) throws IOException {
        TestGateway.write(store, "orders", 1, 1);
        try (TestGateway own = TestGateway.start(store);
                var producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", own.bootstrap(), "client.id", "billing", "max.block.ms", 200),
                        new StringSerializer(),
                        new StringSerializer())) {
            assertThatThrownBy(producer.send(new ProducerRecord<>("invoices", "first"))::get)
                    .hasMessageContaining("not present in metadata");
            await().untilAsserted(() ->
                    assertThat(own.warnings()).anyMatch(line -> line.contains("'billing' at 127.0.0.1 is a producer")));
        }
    }

    @Test
    void aTransactionCannotBegin() {
        try (var producer = producer(Map.of("transactional.id", "t"))) {
            assertThatThrownBy(producer::initTransactions).isInstanceOf(TransactionalIdAuthorizationException.class);
        }
    }

    @Test
    void aProducerThatAsksForNoAnswerLosesItsConnection() throws Exception {
        try (var producer = producer(Map.of("acks", "0"))) {
            producer.send(new ProducerRecord<>("orders", "lost")).get();

            await().untilAsserted(() -> assertThat(producer.metrics().values())
                    .filteredOn(metric -> metric.metricName().name().equals("connection-close-total"))
                    .anyMatch(closed -> (double) closed.metricValue() > 0));
            await().untilAsserted(() -> assertThat(gateway.warnings()).anyMatch(line -> line.contains("acks=0")));
        }
    }

    @Test
    void administrationIsRefused() {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, "orders");
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry("retention.ms", "1"), AlterConfigOp.OpType.SET);
        AclBinding acl = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
                new AccessControlEntry("User:a", "*", AclOperation.READ, AclPermissionType.ALLOW));
        ClientQuotaAlteration quota = new ClientQuotaAlteration(
                new ClientQuotaEntity(Map.of("user", "a")),
                List.of(new ClientQuotaAlteration.Op("request_percentage", 1.0)));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", gateway.bootstrap()))) {
            for (Future<?> result : List.of(
                    admin.createTopics(List.of(new NewTopic("new", 1, (short) 1)))
                            .all(),
                    admin.deleteTopics(List.of("orders")).all(),
                    admin.createPartitions(Map.of("orders", NewPartitions.increaseTo(2)))
                            .all(),
                    admin.incrementalAlterConfigs(Map.of(topic, List.of(change)))
                            .all(),
                    admin.createAcls(List.of(acl)).all(),
                    admin.deleteAcls(List.of(AclBindingFilter.ANY)).all(),
                    admin.alterClientQuotas(List.of(quota)).all(),
                    admin.alterUserScramCredentials(
                                    List.of(new UserScramCredentialDeletion("a", ScramMechanism.SCRAM_SHA_256)))
                            .all(),
                    admin.alterPartitionReassignments(Map.of(ORDERS, Optional.empty()))
                            .all())) {
                assertRefused(result, "read-only");
            }
            // These responses have no room for a message, or the client drops it.
            assertRefused(
                    admin.deleteRecords(Map.of(ORDERS, RecordsToDelete.beforeOffset(1)))
                            .all(),
                    "policy");
            assertRefused(admin.deleteConsumerGroupOffsets("g", Set.of(ORDERS)).all(), "policy");
            assertRefused(
                    admin.electLeaders(ElectionType.PREFERRED, Set.of(ORDERS)).all(), "policy");
        }
    }
}
