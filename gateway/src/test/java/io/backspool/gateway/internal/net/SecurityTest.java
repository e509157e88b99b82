package io.backspool.gateway.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.Query;
import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.WireClient;
import io.backspool.gateway.internal.net.ListenerSettings.Login;
import io.backspool.gateway.internal.net.ListenerSettings.TlsFiles;
import io.backspool.model.BadInputException;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecurityTest {
    private static final String PASSWORD = "correct-horse";
    private static final Optional<Login> LOGIN = Optional.of(new Login("reader", PASSWORD));
    private static final int LARGE = 3 << 20;

    @TempDir
    static Path dir;

    private static Path store;
    private static TlsFiles files;

    @BeforeAll
    static void writeStoreAndCertificate() throws Exception {
        store = dir.resolve("store");
        TestGateway.writeSized(store, "orders", 0, 10, LARGE, 20);
        Path keyStore = dir.resolve("keys.p12");
        List<String> keytool = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
        keytool.addAll(List.of(("-J-XX:TieredStopAtLevel=1 -genkeypair -alias own -keyalg EC -dname CN=test"
                        + " -ext san=dns:localhost -storepass unused -keystore")
                .split(" ")));
        keytool.add(keyStore.toString());
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        char[] password = "unused".toCharArray();
        KeyStore keys = KeyStore.getInstance(keyStore.toFile(), password);
        files = new TlsFiles(
                pem("cert.pem", "CERTIFICATE", keys.getCertificate("own").getEncoded()),
                pem("key.pem", "PRIVATE KEY", keys.getKey("own", password).getEncoded()));
    }

    private static Path pem(String name, String label, byte[] bytes) throws IOException {
        String body = Base64.getMimeEncoder().encodeToString(bytes);
        return Files.writeString(
                dir.resolve(name), "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
    }

    private static ListenerSettings settings(String host, Optional<TlsFiles> tls, Optional<Login> login) {
        return new ListenerSettings(new InetSocketAddress(host, 0), Optional.empty(), tls, login, false);
    }

    private static TestGateway start(Optional<TlsFiles> tls, Optional<Login> login) throws IOException {
        return TestGateway.start(store, Query.allTopics(), settings("127.0.0.1", tls, login));
    }

    private static KafkaConsumer<String, String> consumer(TestGateway gateway, String password, boolean trusts) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "bootstrap.servers", "localhost:" + gateway.port(),
                "security.protocol", "SASL_SSL",
                "sasl.mechanism", "PLAIN",
                "auto.offset.reset", "earliest"));
        settings.put(
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"reader\" password=\""
                        + password + "\";");
        if (trusts) {
            settings.put("ssl.truststore.type", "PEM");
            settings.put("ssl.truststore.location", files.certificate().toString());
        }
        return gateway.consumer(settings);
    }

    private static Errors handshake(WireClient client, String mechanism, int version) throws IOException {
        SaslHandshakeRequestData request = new SaslHandshakeRequestData().setMechanism(mechanism);
        return Errors.forCode(
                client.ask(request, version, new SaslHandshakeResponseData()).errorCode());
    }

    private static Errors authenticate(WireClient client, String token) throws IOException {
        SaslAuthenticateRequestData request = new SaslAuthenticateRequestData().setAuthBytes(token.getBytes(UTF_8));
        return Errors.forCode(
                client.ask(request, 2, new SaslAuthenticateResponseData()).errorCode());
    }

    @Test
    void addressBeyondLoopbackNeedsTlsAndAPasswordOrInsecure() {
        Optional<TlsFiles> tls = Optional.of(files);
        for (String host : List.of("0.0.0.0", "::", "192.0.2.1")) {
            ListenerSettings bare = settings(host, Optional.empty(), Optional.empty());
            assertThatThrownBy(bare::check).hasMessageContainingAll("needs TLS and a password", "--insecure");
            assertThatThrownBy(settings(host, tls, Optional.empty())::check).hasMessageContaining("needs a password");
            assertThatThrownBy(settings(host, Optional.empty(), LOGIN)::check).hasMessageContaining("needs TLS to");
            settings(host, tls, LOGIN).check();
            new ListenerSettings(bare.address(), bare.advertised(), bare.tls(), bare.login(), true).check();
        }
        assertThatThrownBy(() -> start(tls, Optional.of(new Login("reader", ""))))
                .hasMessageContaining("must not be empty");
        assertThat(settings("127.0.0.1", tls, LOGIN).toString()).doesNotContain(PASSWORD);
    }

    @Test
    void consumerReadsOverTlsByTheCertificatesNameAndOnlyWithThePassword() throws IOException {
        try (TestGateway gateway = start(Optional.of(files), LOGIN);
                KafkaConsumer<String, String> good = consumer(gateway, PASSWORD, true);
                KafkaConsumer<String, String> guessing = consumer(gateway, "wrong-horse", true);
                KafkaConsumer<String, String> distrustful = consumer(gateway, PASSWORD, false)) {
            good.assign(List.of(new TopicPartition("orders", 0)));
            List<Integer> sizes = new ArrayList<>();
            await().pollInSameThread().atMost(Duration.ofSeconds(30)).until(() -> {
                good.poll(Duration.ofMillis(100)).forEach(record -> sizes.add(record.serializedValueSize()));
                return sizes.size() >= 3;
            });
            assertThat(sizes).containsExactly(10, LARGE, 20);
            assertThat(gateway.warnings()).isEmpty();

            assertThatThrownBy(guessing::listTopics).isInstanceOf(SaslAuthenticationException.class);
            assertThatThrownBy(distrustful::listTopics).isInstanceOf(SslAuthenticationException.class);
            try (WireClient plain = WireClient.connect(gateway)) {
                plain.send(new MetadataRequestData(), 9);
                plain.awaitClose();
            }
            await().untilAsserted(() -> assertThat(String.join("\n", gateway.warnings()))
                    .contains("password is wrong", "TLS failed", "does not speak TLS")
                    .doesNotContain("horse"));
        }
    }

    @Test
    void clientThatNamesTheServerIsToldThatName() throws IOException {
        JdkSslContext context = (JdkSslContext) SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .trustManager(files.certificate().toFile())
                .build();
        try (TestGateway gateway = start(Optional.of(files), Optional.empty());
                SSLSocket socket =
                        (SSLSocket) context.context().getSocketFactory().createSocket("127.0.0.1", gateway.port())) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setServerNames(List.of(new SNIHostName("archive.invalid")));
            socket.setSSLParameters(parameters);
            assertThat(new WireClient(socket)
                            .ask(new MetadataRequestData(), 9, new MetadataResponseData())
                            .brokers())
                    .singleElement()
                    .matches(broker -> broker.host().equals("archive.invalid"));
        }
    }

    @Test
    void nothingButApiVersionsIsAnsweredBeforeTheLogin() throws IOException {
        try (TestGateway gateway = start(Optional.empty(), LOGIN);
                WireClient early = WireClient.connect(gateway);
                WireClient halfway = WireClient.connect(gateway);
                WireClient large = WireClient.connect(gateway);
                WireClient skipping = WireClient.connect(gateway);
                WireClient scram = WireClient.connect(gateway)) {
            early.assertServed();
            early.send(new MetadataRequestData(), 9);
            assertThat(early.awaitClose()).isZero();

            assertThat(handshake(halfway, "PLAIN", 1)).isEqualTo(Errors.NONE);
            halfway.send(WireClient.fetchOf("orders", 100, 0), 12);
            assertThat(halfway.awaitClose()).isZero();

            large.write(ByteBuffer.allocate(4).putInt(10_000).array());
            assertThat(large.awaitClose()).isZero();

            assertThat(authenticate(skipping, "\0reader\0" + PASSWORD)).isEqualTo(Errors.ILLEGAL_SASL_STATE);
            assertThat(skipping.awaitClose()).isZero();

            assertThat(handshake(scram, "SCRAM-SHA-256", 1)).isEqualTo(Errors.UNSUPPORTED_SASL_MECHANISM);
            assertThat(scram.awaitClose()).isZero();
            assertThat(String.join("\n", gateway.warnings()))
                    .contains("did not log in", "before a login", "out of turn", "another SASL mechanism");
        }
    }

    @Test
    void onlyTheExactTokenLogsIn() {
        for (String token : List.of("\0reader\0" + PASSWORD, "reader\0reader\0" + PASSWORD)) {
            assertThat(new PlainLogin(LOGIN).check(token.getBytes(UTF_8))).isTrue();
        }
        for (String token : List.of(
                "",
                "\0reader\0",
                "\0other\0" + PASSWORD,
                "other\0reader\0" + PASSWORD,
                "\0reader\0" + PASSWORD + "\0")) {
            PlainLogin login = new PlainLogin(LOGIN);
            assertThat(login.check(token.getBytes(UTF_8))).isFalse();
            assertThat(login.isDone()).isFalse();
        }
    }

    @Test
    void firstVersionOfTheHandshakeTakesABareToken() throws IOException {
        try (TestGateway gateway = start(Optional.empty(), LOGIN);
                WireClient good = WireClient.connect(gateway);
                WireClient guessing = WireClient.connect(gateway)) {
            sendBareToken(good, PASSWORD);
            assertThat(good.readFrame()).isEmpty();
            assertThat(good.ask(new MetadataRequestData().setTopics(null), 9, new MetadataResponseData())
                            .topics())
                    .hasSize(1);
            sendBareToken(guessing, "wrong");
            assertThat(guessing.awaitClose()).isZero();
        }
    }

    private static void sendBareToken(WireClient client, String password) throws IOException {
        assertThat(handshake(client, "PLAIN", 0)).isEqualTo(Errors.NONE);
        byte[] token = ("\0reader\0" + password).getBytes(UTF_8);
        client.write(ByteBuffer.allocate(4 + token.length)
                .putInt(token.length)
                .put(token)
                .array());
    }

    @Test
    void handshakeOrLoginThatIsNotFinishedInTimeIsClosed() throws IOException {
        Duration soon = Duration.ofMillis(200);
        Limits limits = new Limits(10, 1 << 20, 1 << 20, Duration.ofHours(1), soon, soon);
        for (ListenerSettings settings : List.of(
                settings("127.0.0.1", Optional.of(files), Optional.empty()),
                settings("127.0.0.1", Optional.empty(), LOGIN))) {
            try (TestGateway gateway = TestGateway.start(store, Query.allTopics(), settings, limits);
                    WireClient silent = WireClient.connect(gateway)) {
                silent.awaitClose();
                assertThat(gateway.warnings()).singleElement().asString().contains("did not finish");
            }
        }
    }

    @Test
    void faultyKeyOrCertificateIsNamed() throws Exception {
        Path certificate = files.certificate();
        for (String algorithm : List.of("EC", "Ed25519")) {
            byte[] other = KeyPairGenerator.getInstance(algorithm)
                    .generateKeyPair()
                    .getPrivate()
                    .getEncoded();
            assertRefused(certificate, pem("other.pem", "PRIVATE KEY", other), "does not belong");
        }
        assertRefused(certificate, pem("locked.pem", "ENCRYPTED PRIVATE KEY", new byte[9]), "is encrypted");
        assertRefused(certificate, pem("old.pem", "RSA PRIVATE KEY", new byte[9]), "openssl pkey");
        assertRefused(certificate, certificate, "holds no private key");
        assertRefused(files.key(), files.key(), "holds no certificate");
        assertRefused(pem("junk.pem", "CERTIFICATE", new byte[9]), files.key(), "is not valid");
        assertRefused(certificate, dir.resolve("missing.pem"), "missing.pem: there is no such file");
    }

    private static void assertRefused(Path certificate, Path key, String why) {
        assertThatThrownBy(() -> start(Optional.of(new TlsFiles(certificate, key)), LOGIN))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(why);
    }
}
