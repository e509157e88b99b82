package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.Broker;
import io.backspool.cluster.ConnectorStatus;
import io.backspool.cluster.S3Endpoint;
import io.backspool.cluster.S3Fault;
import io.backspool.cluster.S3Identity;
import io.backspool.cluster.S3Proxy;
import io.backspool.cluster.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The packaged plugin in a real worker, with an S3 server that comes and goes or misbehaves. */
@ExtendWith(SharedCluster.Resolver.class)
class BucketIT {
    private final SharedCluster shared;
    private final Broker broker;
    private final Worker worker;
    private final S3Proxy proxy;
    private final S3Endpoint.Scope reader;

    BucketIT(SharedCluster shared) throws IOException {
        this.shared = shared;
        broker = shared.cluster().broker();
        worker = shared.worker();
        proxy = S3Proxy.start(shared.s3());
        reader = shared.s3().useInThisJvm(S3Identity.READER);
    }

    @AfterEach
    void close() throws IOException {
        reader.close();
        proxy.close();
    }

    @Test
    void archivingGoesOnWhileTheBucketIsAwayAndTheUploadCatchesUp() throws IOException {
        String url = shared.s3().createBucket("away") + "/kafka";
        try (ArchivedTopic topic = new ArchivedTopic(shared, "away", 1, Map.of())) {
            Orders orders = new Orders("away", 1);
            topic.startConnector(uploadingTo(url));
            broker.produce(orders.next(200));
            topic.awaitUploaded();
            assertThat(topic.uploaded(url)).hasSize(200).isEqualTo(topic.source());
            topic.await("shed records", () -> firstOnDisk(topic) > 0);
            assertThat(topic.storeMetric("upload-errors-total")).isZero();

            proxy.down();
            broker.produce(orders.next(200));
            topic.awaitCommitted();
            topic.await("count a failure", () -> topic.storeMetric("upload-errors-total") > 0);
            long lag = topic.partitionMetric(0, "upload-lag-ms");
            assertThat(lag).isPositive();
            assertThat(topic.storeMetric("upload-lag-ms")).isGreaterThanOrEqualTo(lag);
            assertThat(topic.partitionMetric(0, "uploaded-offset")).isEqualTo(199);
            assertThat(topic.archived()).containsAll(topic.source().subList(200, 400));

            proxy.up();
            topic.awaitUploaded();
            assertThat(topic.uploaded(url)).hasSize(400).isEqualTo(topic.source());
            assertThat(topic.storeMetric("upload-lag-ms")).isZero();
            topic.await("shed what it had to keep", () -> firstOnDisk(topic) > 200);
            assertThat(worker.log()).contains("Uploading away-0 failed", "Uploads to " + url + " work again");
        }
    }

    @Test
    void serverThatIgnoresConditionsFailsTheTask() throws IOException {
        String url = shared.s3().createBucket("careless").toString();
        proxy.inject(S3Fault.IGNORE_CONDITIONS, S3Proxy.ALWAYS);
        try (ArchivedTopic topic = new ArchivedTopic(shared, "careless", 1, Map.of())) {
            broker.produce(new Orders("careless", 1).next(10));
            Map<String, String> settings = ExampleSettings.of("careless", "careless", topic.store());
            settings.putAll(uploadingTo(url));
            worker.putConnector("careless", settings);

            Optional<String> trace = Awaitility.await()
                    .atMost(Duration.ofMinutes(2))
                    .until(() -> worker.status("careless").flatMap(ConnectorStatus::failure), Optional::isPresent);

            assertThat(trace.orElseThrow())
                    .contains(url + " does not enforce conditional writes", "If-Match and If-None-Match");
            assertThat(proxy.requests())
                    .filteredOn(request -> request.method().equals("PUT"))
                    .isNotEmpty()
                    .allMatch(request -> request.key().startsWith("checks/"));
            assertNoCredentials("careless");
        }
    }

    @Test
    void refusalThatEchoesTheCredentialsIsLoggedWithoutThem() throws IOException {
        String url = shared.s3().createBucket("refused").toString();
        proxy.inject(S3Fault.WRONG_SECRET_KEY, S3Proxy.ALWAYS);
        try (ArchivedTopic topic = new ArchivedTopic(shared, "refused", 1, Map.of())) {
            broker.produce(new Orders("refused", 1).next(10));
            topic.startConnector(uploadingTo(url));
            topic.awaitCommitted();
            topic.await(
                    "log the refusal",
                    () -> worker.log()
                            .lines()
                            .anyMatch(line -> line.contains("Uploading refused-0 failed")
                                    && line.contains("check AWS_SECRET_ACCESS_KEY")));
            assertNoCredentials("refused");

            proxy.heal();
            topic.awaitUploaded();
            assertThat(topic.uploaded(url)).hasSize(10).isEqualTo(topic.source());
        }
    }

    private Map<String, String> uploadingTo(String url) {
        return Map.of(
                "remote.url", url,
                "remote.s3.endpoint", proxy.endpoint().toString(),
                "remote.upload.interval.ms", "200",
                "segment.bytes", "4096",
                "local.retention.bytes", "4096",
                "retention.check.interval.ms", "200");
    }

    private static long firstOnDisk(ArchivedTopic topic) {
        return topic.generations().get(0).firstOffset().orElse(0);
    }

    private void assertNoCredentials(String connector) {
        String[] secrets = {S3Identity.WRITER.secretKey(), S3Identity.WRITER.accessKey(), "Signature="};
        assertThat(worker.log().lines()).allSatisfy(line -> assertThat(line).doesNotContain(secrets));
        assertThat(worker.status(connector).orElseThrow().toString()).doesNotContain(secrets);
    }
}
