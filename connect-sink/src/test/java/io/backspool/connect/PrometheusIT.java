package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.sun.tools.attach.VirtualMachine;
import io.backspool.cluster.Broker;
import io.backspool.cluster.S3Proxy;
import io.backspool.cluster.Worker;
import io.prometheus.jmx.JavaAgent;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The shipped rules and alerts, against a scrape of the real exporter in a real worker. */
@ExtendWith(SharedCluster.Resolver.class)
class PrometheusIT {
    private static final Path FILES = Path.of("src/assembly/prometheus").toAbsolutePath();
    private static final Pattern METRIC = Pattern.compile("\\b(backspool|kafka_connect)_\\w+");
    private static final String TOPIC = "eu.shop-orders_v2";

    /** Connectors' names, and how a label spells each. */
    private static final Map<String, String> CONNECTORS =
            Map.of("eu.shop-archive", "eu.shop-archive", "the \"best\", topic=x*", "the \\\"best\\\", topic=x*");

    private URI exporter;

    @Test
    void scrapeHasEveryMetricThatAnAlertNames(SharedCluster shared) throws Exception {
        Broker broker = shared.cluster().broker();
        Worker worker = shared.worker();
        broker.createTopic(TOPIC, 1);
        broker.produce(new Orders(TOPIC, 1).next(12));
        attachExporter(worker);
        String bucket = shared.s3().createBucket("scraped").toString();
        try (S3Proxy readOnly = S3Proxy.start(shared.s3())) {
            readOnly.readOnly(true);
            for (String name : CONNECTORS.keySet()) {
                Map<String, String> settings = ExampleSettings.of(name, TOPIC, shared.store("scraped" + name.length()));
                settings.putAll(shared.secure().sourceAdmin(broker));
                settings.put("remote.url", bucket + "/" + name.length());
                settings.put("remote.upload.interval.ms", "200");
                if (name.contains(" ")) {
                    settings.put("remote.s3.endpoint", readOnly.endpoint().toString());
                    settings.put("source.admin.sasl.jaas.config", SecureListener.login("wrong"));
                }
                worker.putConnector(name, settings);
            }
            CONNECTORS.forEach((name, label) -> {
                String own = "{connector=\"" + label + "\"}";
                List<String> positive = name.contains(" ")
                        ? List.of(
                                "backspool_snapshot_errors_total",
                                "backspool_topic_id_errors_total",
                                "backspool_store_upload_errors_total",
                                "backspool_store_upload_lag_seconds")
                        : List.of("backspool_snapshots_total");
                worker.await(name, "show its metrics", () -> {
                    Map<String, Double> samples = samples(scrape());
                    return samples.getOrDefault("backspool_partition_records_total" + partition(label), 0.0) == 12
                            && samples.getOrDefault("backspool_partition_uploaded_offset" + partition(label), 0.0)
                                    == (name.contains(" ") ? -1 : 11)
                            && positive.stream().allMatch(metric -> samples.getOrDefault(metric + own, 0.0) > 0);
                });
            });
            assertScrape(scrape());
        } finally {
            CONNECTORS.keySet().forEach(worker::deleteConnector);
        }
    }

    private static void assertScrape(String scrape) throws IOException {
        Map<String, Double> samples = samples(scrape);
        List<String> alerted = metricsIn(FILES.resolve("alerts.yml"));
        List<String> documented = metricsIn(Path.of("../docs/operating.md"));
        assertThat(alerted).hasSizeGreaterThan(8);
        assertThat(documented).containsAll(alerted);
        assertThat(METRIC.matcher(scrape).results().map(MatchResult::group)).isSubsetOf(documented);
        for (String metric : documented) {
            assertThat(scrape).contains("# TYPE " + metric + (metric.endsWith("_total") ? " counter" : " gauge"));
            for (String label : CONNECTORS.values()) {
                String labels = metric.startsWith("backspool_partition_")
                        ? partition(label)
                        : "{connector=\"" + label
                                + (metric.startsWith("kafka") ? "\",status=\"running\",task=\"0\"}" : "\"}");
                assertThat(samples).containsKey(metric + labels);
            }
        }
        String labels = partition("eu.shop-archive");
        assertThat(samples.get("backspool_partition_last_offset" + labels)).isEqualTo(11);
        assertThat(samples.get("backspool_partition_last_timestamp_seconds" + labels))
                .isCloseTo(1.7e9, within(1.0));
        assertThat(samples.get("backspool_last_snapshot_age_seconds{connector=\"eu.shop-archive\"}"))
                .isBetween(0.0, 60.0);
        assertThat(samples.get("backspool_partition_upload_lag_seconds" + labels))
                .isZero();
        assertThat(samples.get("backspool_store_upload_lag_seconds{connector=\"eu.shop-archive\"}"))
                .isZero();
        assertThat(samples.get("backspool_store_upload_errors_total{connector=\"eu.shop-archive\"}"))
                .isZero();
    }

    private static List<String> metricsIn(Path file) throws IOException {
        return METRIC.matcher(Files.readString(file))
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }

    private static String partition(String connector) {
        return "{connector=\"" + connector + "\",partition=\"0\",topic=\"" + TOPIC + "\"}";
    }

    private void attachExporter(Worker worker) throws Exception {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            exporter = URI.create("http://127.0.0.1:" + free.getLocalPort() + "/metrics");
        }
        Path jar = Path.of(JavaAgent.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        VirtualMachine process = VirtualMachine.attach(Long.toString(worker.pid()));
        try {
            process.loadAgent(jar.toString(), exporter.getAuthority() + ":" + FILES.resolve("jmx-exporter.yml"));
        } finally {
            process.detach();
        }
    }

    private String scrape() {
        try (InputStream body = exporter.toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, Double> samples(String scrape) {
        Map<String, Double> samples = new HashMap<>();
        scrape.lines().filter(line -> METRIC.matcher(line).lookingAt()).forEach(line -> {
            int space = line.lastIndexOf(' ');
            samples.put(line.substring(0, space), Double.valueOf(line.substring(space + 1)));
        });
        return samples;
    }
}
