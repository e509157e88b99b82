package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.TopicState.Offsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Snapshots of a second cluster, which asks for TLS, SASL and ACLs. */
@Timeout(300)
class SnapshotSecurityIT extends SnapshotFixture {
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required";

    private static Path keys;
    private static LocalCluster cluster;
    private static Broker secured;

    @BeforeAll
    static void start(@TempDir Path home) throws Exception {
        keys = home.resolve("keys.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", keys.toString()));
        keytool.addAll(List.of(
                ("-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1 -storepass " + PASSWORD).split(" ")));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        cluster = LocalCluster.start(
                home.resolve("cluster"),
                Map.of(
                        "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT",
                        "ssl.keystore.location",
                        keys.toString(),
                        "ssl.keystore.password",
                        PASSWORD,
                        "sasl.enabled.mechanisms",
                        "PLAIN",
                        "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                        PLAIN + " user_backup=\"" + PASSWORD + "\";",
                        "authorizer.class.name",
                        "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "super.users",
                        "User:ANONYMOUS"));
        secured = cluster.broker();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private static void acl(AclPermissionType permission, AclOperation operation, ResourceType type, String name)
            throws Exception {
        AclBinding acl = new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry("User:backup", "*", operation, permission));
        secured.admin().createAcls(List.of(acl)).all().get();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !secured.admin()
                        .describeAcls(acl.toFilter())
                        .values()
                        .get()
                        .isEmpty());
    }

    private String snapshot(int exitCode, String login) throws Exception {
        Path config = clientConfig(
                "security.protocol=SASL_SSL",
                "default.api.timeout.ms=60000",
                "ssl.truststore.location=" + keys,
                "ssl.truststore.password=" + PASSWORD,
                "sasl.mechanism=PLAIN",
                "sasl.jaas.config=" + PLAIN + " username=\"backup\" " + login + ";");
        Run run = snapshotOf(secured.saslBootstrapServers(), "-t", topic, "--command-config", config, "--debug");
        assertThat(run.exitCode()).as(run.err()).isEqualTo(exitCode);
        assertThat(run.out() + run.err()).doesNotContain(PASSWORD);
        return run.err();
    }

    private String snapshot(int exitCode) throws Exception {
        return snapshot(exitCode, "password=\"" + PASSWORD + "\"");
    }

    @Test
    void eachDeniedAclIsReportedAndErasesNothing() throws Exception {
        secured.createTopic(topic, 1, Map.of("retention.ms", "-1"));
        try (Producer<byte[], byte[]> producer = secured.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(record(0)).get();
            producer.commitTransaction();
        }
        commit(secured, "audit", 0);
        commit(secured, "billing", 1);

        assertThat(snapshot(1, "password=\"" + PASSWORD + "x\"")).contains("Check the credentials");
        assertThat(snapshot(2, PASSWORD)).contains("sasl.jaas.config is missing or malformed");
        assertThat(snapshot(1)).contains("Cannot describe the topic " + topic, "A snapshot needs");
        acl(AclPermissionType.ALLOW, AclOperation.DESCRIBE, ResourceType.TOPIC, topic);
        assertThat(snapshot(1)).contains("Cannot read the settings of the topic", "lists no group");
        assertThat(latest().lastComplete(topic)).isEmpty();
        acl(AclPermissionType.ALLOW, AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, topic);
        acl(AclPermissionType.ALLOW, AclOperation.DESCRIBE, ResourceType.GROUP, group("billing"));
        assertThat(snapshot(0)).contains("lists only some groups", "Cannot tell transaction markers from records");
        assertThat(state().partitions()).containsExactly(new Offsets(0, 2, 2));
        acl(AclPermissionType.ALLOW, AclOperation.DESCRIBE, ResourceType.GROUP, "*");
        acl(AclPermissionType.ALLOW, AclOperation.READ, ResourceType.TOPIC, topic);
        assertThat(snapshot(0)).doesNotContain("Warning");
        assertThat(state().partitions()).containsExactly(new Offsets(0, 1, 2));

        acl(AclPermissionType.DENY, AclOperation.DESCRIBE, ResourceType.GROUP, group("audit"));
        acl(AclPermissionType.DENY, AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, topic);
        commit(secured, "billing", 2);
        assertThat(snapshot(1)).contains("Cannot read the commits of the group " + group("audit"));
        assertThat(commits()).containsExactly("audit@0", "billing@2");
        assertThat(state().config()).isEqualTo(Map.of("retention.ms", "-1"));
        assertThat(Run.replay(store(), "-t", SnapshotHistory.TOPIC).out())
                .contains("billing")
                .doesNotContain(PASSWORD);

        Run elsewhere = snapshotOf(broker.bootstrapServers(), "-t", topic);
        assertThat(elsewhere.exitCode()).isEqualTo(1);
        assertThat(elsewhere.err()).contains("the earlier snapshots", latest().clusterId(), "does not have");
        assertThat(commits()).containsExactly("audit@0", "billing@2");
    }

    @Test
    @EnabledIfSystemProperty(named = "backspool.full", matches = "true")
    void aLeaderlessPartitionLeavesItsTopicAsItWas() throws Exception {
        secured.createTopic(topic + "-alive", 1);
        commit(secured, "billing", 0, topic + "-alive");
        Broker second = cluster.startBroker();
        secured.admin()
                .createTopics(List.of(new NewTopic(topic, Map.of(0, List.of(1), 1, List.of(2)))))
                .all()
                .get();
        secured.produce(List.of(record(0), record(1)));
        commit(secured, "billing", 1);
        snapshotOf(secured.bootstrapServers(), "--include", topic + ".*").succeeded();
        commit(secured, "billing", 2);
        commit(secured, "billing", 5, topic + "-alive");
        second.stop();

        Run run = snapshotOf(secured.bootstrapServers());

        assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
        assertThat(run.err()).contains(topic + "-1: there is no leader");
        assertThat(commits()).containsExactly("billing@1", "billing@5");
    }
}
