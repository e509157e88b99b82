package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the {@code serve} commands of docs/serve.md and the README, and reads from each, with the page's client settings
 * where it needs a login. Their files move into a temporary directory, and their addresses to loopback.
 */
@Timeout(60)
class ServeManualTest {
    private static final Path PAGE = Path.of("../docs/serve.md");
    private static final String PASSWORD = "correct-horse";

    @TempDir
    Path dir;

    static Stream<ManualExample> examples() throws IOException {
        return Stream.concat(ManualExample.on(PAGE).stream(), ManualExample.on(Path.of("../README.md")).stream())
                .filter(example -> example.has("serve"))
                .distinct();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("examples")
    void exampleServesItsSelection(ManualExample example) throws Exception {
        long from = example.valuesOf("--from").stream()
                .map(time -> Instant.parse(time.replace(' ', 'T') + ":00Z"))
                .findFirst()
                .orElse(Run.NOW)
                .toEpochMilli();
        Path store = dir.resolve("store");
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.append(order(from - 1, "before"));
            writer.append(order(from, "during"));
        }
        Map<String, String> settings = example.has("--tls-cert") ? prepareLogin() : Map.of();

        try (Serving serving = new Serving(store, options(example).toArray());
                KafkaConsumer<String, String> consumer = serving.consumer(settings)) {
            consumer.assign(ConsumerTranscript.partitions(consumer, "orders"));

            assertThat(ConsumerTranscript.readToEnd(consumer))
                    .extracting(ConsumerRecord::value)
                    .isEqualTo(example.has("--from") ? List.of("during") : List.of("before", "during"));
            assertThat(serving.err()).doesNotContain("Warning:");
        }
    }

    private static ArchivedRecord order(long timestamp, String value) {
        return ArchivedRecord.builder("orders", 0)
                .timestamp(timestamp)
                .value(value.getBytes(UTF_8))
                .build();
    }

    private List<String> options(ManualExample example) {
        List<String> options = new ArrayList<>();
        for (var args = example.args().listIterator(1); args.hasNext(); ) {
            String arg = args.next();
            switch (arg) {
                // Serving gives these two itself.
                case "--store", "--listen" -> args.next();
                case "--advertise" -> {
                    args.next();
                    options.addAll(List.of(arg, "127.0.0.1"));
                }
                case "--tls-cert", "--tls-key", "--sasl-password-file" ->
                    options.addAll(List.of(arg, dir.resolve(args.next()).toString()));
                default -> options.add(arg);
            }
        }
        return options;
    }

    /** Writes the files that the page names, and returns its settings for a Java client. */
    private Map<String, String> prepareLogin() throws Exception {
        SelfSigned identity = SelfSigned.create(dir);
        Files.writeString(dir.resolve("cert.pem"), identity.certificate());
        Files.writeString(dir.resolve("key.pem"), identity.key());
        Files.writeString(dir.resolve("password"), PASSWORD + "\n");

        Properties shown = new Properties();
        shown.load(new StringReader(Files.readString(PAGE).replaceFirst("(?s).*?```properties(.*?)```.*", "$1")));
        Map<String, String> settings = new HashMap<>();
        for (String name : shown.stringPropertyNames()) {
            String value = shown.getProperty(name).replace("...", PASSWORD);
            settings.put(name, name.endsWith(".location") ? dir.resolve(value).toString() : value);
        }
        return settings;
    }
}
