package io.backspool.examples.providers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cluster.LocalCluster;
import io.backspool.cluster.Worker;
import io.backspool.examples.InstalledCli;
import io.backspool.examples.InstalledCli.Run;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Deploys the providers' jar as a user would: into the plugin's folder, and beside the command line. */
@Timeout(300)
@DisabledOnOs(OS.WINDOWS)
class ProvidersJarIT {
    private static final Path JAR = Path.of(System.getProperty("providers.jar"));
    private static final String CONVERTER = "org.apache.kafka.connect.converters.ByteArrayConverter";

    @TempDir
    Path dir;

    @Test
    void jarNeedsOnlyTheSpiAndTheJdk() {
        StringWriter report = new StringWriter();
        PrintWriter out = new PrintWriter(report);

        ToolProvider.findFirst("jdeps").orElseThrow().run(out, out, "-verbose:package", JAR.toString());

        assertThat(report.toString()
                        .lines()
                        .filter(line -> line.startsWith(" "))
                        .map(line -> line.split(" +")[3]))
                .filteredOn(used -> !used.startsWith("java.") && !used.startsWith("org.jspecify."))
                .containsExactly("io.backspool.spi");
    }

    @Test
    void eachProviderTakesEffectInAWorker() throws IOException {
        InstalledCli.copy(Path.of("../connect-sink/target/plugin"), dir.resolve("plugin"));
        Files.copy(JAR, dir.resolve("plugin/backspool/providers.jar"));
        Map<String, String> settings = new HashMap<>(Map.of(
                "connector.class",
                "io.backspool.connect.BackspoolSinkConnector",
                "topics",
                "orders",
                "store.dir",
                dir.resolve("store").toString(),
                "key.converter",
                CONVERTER,
                "value.converter",
                CONVERTER,
                "header.converter",
                CONVERTER,
                "consumer.override.isolation.level",
                "read_committed",
                "consumer.override.auto.offset.reset",
                "earliest"));
        settings.putAll(Map.of("index.format", "dense", "roll.policy", "hourly", "hourly.period.ms", "1000"));

        try (LocalCluster cluster = LocalCluster.start(dir.resolve("cluster"))) {
            Worker worker = cluster.startWorker(dir.resolve("plugin"));
            cluster.broker().createTopic("orders", 1);
            worker.putConnector("archive", settings);
            List<String> keys = new ArrayList<>();
            worker.await("archive", "a second segment", () -> {
                keys.addAll(List.of("ann", "bob"));
                cluster.broker().produce(List.of(order("ann"), order("bob")));
                return files(".dense") > 1;
            });
            worker.await("archive", "every record", () -> storedKeys().equals(keys));
            assertThat(files(".index")).isZero();

            settings.putAll(
                    Map.of("retention.policy", "erase", "erase.keys", "ann", "retention.check.interval.ms", "1000"));
            worker.putConnector("archive", settings);
            keys.removeIf("ann"::equals);
            worker.await("archive", "the erasure", () -> storedKeys().equals(keys));

            settings.put("erase.keys", ",");
            assertThat(worker.validate(settings).toString()).contains("erase.keys must list");
        }
    }

    @Test
    void commandLineFindsThemOnTheClassPathAndInLibAndReplaysWithoutThem() throws Exception {
        InstalledCli cli = new InstalledCli(dir);
        Files.write(
                dir.resolve("in.jsonl"),
                IntStream.range(0, 3)
                        .mapToObj(i -> "{\"topic\":\"orders\",\"ts\":" + 1000 * i + ",\"key\":\"k" + i + "\"}")
                        .toList());
        String load = "import --store store in.jsonl --config index.format=dense --config roll.policy=hourly"
                + " --config retention.policy=erase --config erase.keys=nobody";
        String window = "replay --store store --from 1970-01-01T00:00:01Z";

        Run refused = cli.run("import --store store in.jsonl --config index.format=dense");
        assertThat(refused.exitCode()).isEqualTo(2);
        assertThat(refused.err()).contains("'dense'", "kafka, zoned");

        Run loaded = cli.run(JAR.toString(), load);
        assertThat(loaded.exitCode()).as(loaded.err()).isZero();
        assertThat(files(".dense")).isPositive();

        Run without = cli.run(window);
        assertThat(without.exitCode()).isZero();
        assertThat(without.out()).hasLineCount(2).containsSubsequence("k1", "k2");
        assertThat(without.err()).contains("'dense'", "is not installed");

        Path installed = Files.copy(JAR, cli.lib().resolve("providers.jar"));
        Run with = cli.run(window);
        assertThat(with.out()).isEqualTo(without.out());
        assertThat(with.err()).doesNotContain("dense");

        Files.delete(installed);
        Run continued = cli.run("import --store store in.jsonl");
        assertThat(continued.exitCode()).as(continued.err()).isZero();
        assertThat(storedKeys()).containsExactly("k0", "k1", "k2", "k0", "k1", "k2");
    }

    private static ProducerRecord<byte[], byte[]> order(String key) {
        return new ProducerRecord<>("orders", key.getBytes(UTF_8), "an order".getBytes(UTF_8));
    }

    private long files(String suffix) {
        String[] names = dir.resolve("store/orders-0").toFile().list();
        return names == null
                ? 0
                : Stream.of(names).filter(name -> name.endsWith(suffix)).count();
    }

    private List<String> storedKeys() {
        try (Archive archive = Archive.open(dir.resolve("store"));
                Replay replay = archive.replay(Query.allTopics())) {
            return replay.stream()
                    .map(record -> new String(record.key(), UTF_8))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
