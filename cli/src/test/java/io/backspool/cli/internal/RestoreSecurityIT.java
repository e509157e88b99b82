package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.backspool.cluster.Broker;
import io.backspool.cluster.LocalCluster;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.lang.JoseException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The zip's launcher, with only the jars that it ships, restores to a broker that asks for TLS, SASL and ACLs. */
@Timeout(300)
@DisabledOnOs(OS.WINDOWS)
class RestoreSecurityIT extends RecoveryFixture {
    private static final String SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required";
    private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required";

    private static Path keys;
    private static RsaJsonWebKey issuer;
    private static Path launcher;
    private static LocalCluster cluster;
    private static Broker secured;

    @BeforeAll
    static void start(@TempDir Path home) throws Exception {
        unpack(home.resolve("installed"));
        keys = home.resolve("keys.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", keys.toString()));
        keytool.addAll(List.of(
                ("-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1 -storepass " + PASSWORD).split(" ")));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        issuer = RsaJwkGenerator.generateJwk(2048);
        issuer.setKeyId("issuer");
        Path issuers = Files.writeString(home.resolve("jwks.json"), new JsonWebKeySet(issuer).toJson());
        String listener = "listener.name.sasl_plaintext.";
        cluster = LocalCluster.start(
                home.resolve("cluster"),
                Map.ofEntries(
                        // The listener keeps its name, and speaks TLS.
                        entry(
                                "listener.security.protocol.map",
                                "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT"),
                        entry("ssl.keystore.location", keys.toString()),
                        entry("ssl.keystore.password", PASSWORD),
                        entry("sasl.enabled.mechanisms", "SCRAM-SHA-512,OAUTHBEARER"),
                        entry(listener + "scram-sha-512.sasl.jaas.config", SCRAM + ";"),
                        entry(listener + "oauthbearer.sasl.jaas.config", OAUTH + ";"),
                        entry(
                                listener + "oauthbearer.sasl.server.callback.handler.class",
                                "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler"),
                        entry(
                                "sasl.oauthbearer.jwks.endpoint.url",
                                issuers.toUri().toString()),
                        entry("sasl.oauthbearer.expected.audience", "kafka"),
                        entry("sasl.oauthbearer.expected.issuer", "issuer"),
                        entry("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer"),
                        entry("super.users", "User:ANONYMOUS")));
        secured = cluster.broker();
        secured.admin()
                .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                        "restorer", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), PASSWORD)))
                .all()
                .get();
    }

    private static void unpack(Path installed) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(Path.of(System.getProperty("cli.zip")));
                Stream<Path> entries = Files.walk(zip.getPath(""))) {
            for (Path entry : entries.toList()) {
                Path copy = Files.copy(entry, installed.resolve(entry.toString()));
                if (entry.endsWith("bin/backspool")) {
                    launcher = copy;
                }
            }
        }
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private void allow(AclOperation... operations) throws Exception {
        allow(ResourceType.TOPIC, topic, operations);
    }

    private static void allow(ResourceType type, String name, AclOperation... operations) throws Exception {
        for (AclOperation operation : operations) {
            AclBinding acl = new AclBinding(
                    new ResourcePattern(type, name, PatternType.LITERAL),
                    new AccessControlEntry("User:restorer", "*", operation, AclPermissionType.ALLOW));
            secured.admin().createAcls(List.of(acl)).all().get();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !secured.admin()
                            .describeAcls(acl.toFilter())
                            .values()
                            .get()
                            .isEmpty());
        }
    }

    private Run launch(String javaOptions, List<String> login, String... options) throws Exception {
        Path config = clientConfig(
                "security.protocol=SASL_SSL",
                "default.api.timeout.ms=60000",
                "ssl.truststore.location=" + keys,
                "ssl.truststore.password=" + PASSWORD,
                String.join("\n", login));
        ProcessBuilder command = new ProcessBuilder("bash", launcher.toString())
                .redirectOutput(dir.resolve("out").toFile())
                .redirectError(dir.resolve("err").toFile());
        command.command().addAll(argumentsFor(secured.saslBootstrapServers(), "--execute", "--command-config", config));
        command.command().addAll(List.of(options));
        command.environment().remove("CLASSPATH");
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC " + javaOptions);
        int exitCode = command.start().waitFor();
        Run run = new Run(exitCode, Files.readString(dir.resolve("out")), Files.readString(dir.resolve("err")));
        assertThat(run.out() + run.err()).doesNotContain(PASSWORD);
        return run;
    }

    private Run overScram(String... options) throws Exception {
        return launch(
                "",
                List.of(
                        "sasl.mechanism=SCRAM-SHA-512",
                        "sasl.jaas.config=" + SCRAM + " username=\"restorer\" password=\"" + PASSWORD + "\";"),
                options);
    }

    private static String token() throws JoseException {
        JwtClaims claims = new JwtClaims();
        claims.setSubject("restorer");
        claims.setAudience("kafka");
        claims.setIssuer("issuer");
        claims.setIssuedAtToNow();
        claims.setExpirationTimeMinutesInTheFuture(60);
        JsonWebSignature token = new JsonWebSignature();
        token.setPayload(claims.toJson());
        token.setKey(issuer.getPrivateKey());
        token.setKeyIdHeaderValue(issuer.getKeyId());
        token.setAlgorithmHeaderValue("RS256");
        return token.getCompactSerialization();
    }

    @Test
    void settingsAndGroupsThatAclsDenyAreNamedAndAResumeFinishes() throws Exception {
        archive(at(0, 2, 4));
        snapshot(now, state(Map.of("cleanup.policy", "compact"), 5), commit(group, 3));
        allow(AclOperation.CREATE, AclOperation.DESCRIBE_CONFIGS, AclOperation.WRITE, AclOperation.READ);

        Run denied = overScram("--groups", ".*");

        assertThat(denied.exitCode()).isOne();
        assertThat(denied.err()).contains("ACL AlterConfigs", "ACL Read on the group", "All records are restored");

        allow(AclOperation.ALTER_CONFIGS);
        allow(ResourceType.GROUP, group, AclOperation.READ);

        assertThat(overScram("--groups", ".*", "--resume").succeeded().out()).contains("After the records it gets");
        assertThat(secured.committedOffsets(group)).isEqualTo(Map.of(first, 2L));
    }

    @Test
    void oauthWithATokenEndpoint() throws Exception {
        List<ArchivedRecord> records = archive(orders(10, 2, now - HOUR, 1));
        allow(AclOperation.CREATE, AclOperation.DESCRIBE_CONFIGS, AclOperation.WRITE);
        byte[] answer = ("{\"access_token\":\"" + token() + "\"}").getBytes(UTF_8);
        HttpServer endpoint = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        endpoint.createContext("/token", exchange -> {
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        endpoint.start();
        try {
            String url = "http://127.0.0.1:" + endpoint.getAddress().getPort() + "/token";
            String permission = "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=";
            List<String> login = List.of(
                    "sasl.mechanism=OAUTHBEARER",
                    "sasl.oauthbearer.token.endpoint.url=" + url,
                    "sasl.login.callback.handler.class="
                            + "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
                    "sasl.jaas.config=" + OAUTH + " clientId=\"backspool\" clientSecret=\"" + PASSWORD + "\";");

            launch(permission + url, login).succeeded();
            launch("", login).refused("JAVA_OPTS=" + permission);
        } finally {
            endpoint.stop(0);
        }

        assertThat(consumed(secured, topic)).isEqualTo(expected(records));
    }

    @Test
    void scramOverTlsNamesEachAclThatIsDenied() throws Exception {
        List<ArchivedRecord> records = archive(orders(10, 1, now - HOUR, 1));

        assertDenied(overScram(), "look up the topic '" + topic + "'");
        allow(AclOperation.CREATE, AclOperation.DESCRIBE, AclOperation.DESCRIBE_CONFIGS);
        assertDenied(overScram(), "Restored 0 of 10 records");
        allow(AclOperation.WRITE);
        overScram("-c", "4").succeeded();
        assertDenied(overScram("--resume"), "Cannot read");
        allow(AclOperation.READ);
        overScram("--resume").succeeded();

        assertThat(consumed(secured, topic)).isEqualTo(expected(records));
    }

    private void assertDenied(Run run, String step) {
        assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
        assertThat(run.err()).contains(topic, step, "A restore needs").doesNotContain("\tat ");
    }
}
