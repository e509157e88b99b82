package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.Broker;
import io.backspool.cluster.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The shared broker's second listener, which asks for SASL over TLS, and the secrets that it takes. */
record SecureListener(Path dir) {
    /** What every secret starts with. */
    static final String SECRET = "hush-hush";

    static final Map<String, String> WORKER_PROPERTIES = Map.of(
            "config.providers", "file",
            "config.providers.file.class", "org.apache.kafka.common.config.provider.FileConfigProvider");

    private static final String STORE_PASSWORD = SECRET + "-store";
    private static final String PASSWORD = SECRET + "-login";
    private static final String MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule required";

    static String login(String password) {
        return MODULE + " username=\"backup\" password=\"" + password + "\";";
    }

    /** Makes the broker's key, and returns its properties. */
    Map<String, String> create() throws IOException, InterruptedException {
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", keys()));
        keytool.addAll(
                List.of(("-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1 -storepass " + STORE_PASSWORD)
                        .split(" ")));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        Files.writeString(dir.resolve("secrets.properties"), "jaas=" + login(PASSWORD));
        return Map.of(
                // The listener keeps its name, and speaks TLS.
                "listener.security.protocol.map",
                "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT",
                "ssl.keystore.location",
                keys(),
                "ssl.keystore.password",
                STORE_PASSWORD,
                "sasl.enabled.mechanisms",
                "PLAIN",
                "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                MODULE + " user_backup=\"" + PASSWORD + "\";");
    }

    private String keys() {
        return dir.resolve("keys.p12").toString();
    }

    /** A connector's settings, with one secret in them and one in a config provider. */
    Map<String, String> sourceAdmin(Broker broker) {
        return new HashMap<>(Map.of(
                "snapshot.interval.ms",
                "200",
                "source.admin.bootstrap.servers",
                broker.saslBootstrapServers(),
                "source.admin.security.protocol",
                "SASL_SSL",
                "source.admin.ssl.truststore.location",
                keys(),
                "source.admin.ssl.truststore.password",
                STORE_PASSWORD,
                "source.admin.sasl.mechanism",
                "PLAIN",
                "source.admin.sasl.jaas.config",
                "${file:" + dir.resolve("secrets.properties") + ":jaas}"));
    }

    /** Searches the worker's log, the connector's status and the store's files. */
    static void assertNoSecret(Worker worker, String connector, Path store) throws IOException {
        assertThat(worker.log().lines()).noneMatch(line -> line.contains(SECRET));
        assertThat(worker.status(connector).orElseThrow().toString()).doesNotContain(SECRET);
        for (int attempt = 1; ; attempt++) {
            try (Stream<Path> files = Files.walk(store)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                            .doesNotContain(SECRET);
                }
                return;
            } catch (NoSuchFileException | UncheckedIOException e) {
                // A running sink renames files, so the search starts over.
                if (attempt == 20) {
                    throw e;
                }
            }
        }
    }
}
