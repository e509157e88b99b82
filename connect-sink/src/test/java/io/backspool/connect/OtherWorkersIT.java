package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.Broker;
import io.backspool.cluster.S3Endpoint;
import io.backspool.cluster.S3Identity;
import io.backspool.cluster.Worker;
import io.backspool.clusterstate.internal.Snapshot;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The same packaged plugin, in workers unlike the shared one. */
@ExtendWith(SharedCluster.Resolver.class)
class OtherWorkersIT {
    private final SharedCluster shared;
    private final Broker broker;

    OtherWorkersIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
    }

    @Test
    void kafka39WorkerArchivesResumesTakesSnapshotsAndUploads() throws IOException {
        Worker worker = shared.cluster()
                .startKafka39Worker(
                        SharedCluster.PLUGIN_PATH,
                        SecureListener.WORKER_PROPERTIES,
                        shared.s3().environment());
        try (ArchivedTopic topic = new ArchivedTopic(shared.with(worker), "older", 2, Map.of())) {
            assertThat(worker.request("GET", "/", null).path("version").asText())
                    .isEqualTo("3.9.1");
            topic.startConnector(Map.of());
            assertArchivesAndResumes("older", topic, worker);

            topic.startConnector(shared.secure().sourceAdmin(broker));
            topic.await("take a snapshot", () -> topic.latestSnapshot().isPresent());
            topic.await(
                    "label",
                    () -> topic.generations().stream()
                            .allMatch(it -> it.topicId().isPresent()));
            Snapshot snapshot = topic.latestSnapshot().orElseThrow();
            assertThat(snapshot.problems()).isEmpty();
            assertThat(snapshot.commits()).isEmpty();
            assertThat(topic.generations())
                    .hasSize(2)
                    .allMatch(it -> it.topicId()
                            .orElseThrow()
                            .equals(snapshot.topics().get("older").id()));

            String url = shared.s3().createBucket("older").toString();
            topic.startConnector(Map.of("remote.url", url, "remote.upload.interval.ms", "200"));
            topic.awaitUploaded();
            try (S3Endpoint.Scope ignored = shared.s3().useInThisJvm(S3Identity.READER)) {
                assertThat(topic.uploaded(url)).hasSize(300).isEqualTo(topic.source());
            }
            SecureListener.assertNoSecret(worker, "older", topic.store());
        } finally {
            worker.kill();
        }
    }

    @Test
    void standaloneWorkerArchivesAndResumes() throws IOException {
        Map<String, String> connector = ExampleSettings.of("standalone", "standalone", shared.store("standalone"));
        Worker worker = shared.cluster().startStandaloneWorker(SharedCluster.PLUGIN_PATH, connector);
        try (ArchivedTopic topic = new ArchivedTopic(shared.with(worker), "standalone", 2, Map.of())) {
            assertThat(worker.log()).contains("StandaloneHerder");
            assertArchivesAndResumes("standalone", topic, worker);
        } finally {
            worker.kill();
        }
    }

    private void assertArchivesAndResumes(String name, ArchivedTopic topic, Worker worker) throws IOException {
        Orders orders = new Orders(name, 2);
        broker.produce(orders.next(200));
        topic.awaitCommitted();
        topic.stopConnector();
        broker.produce(orders.next(100));
        worker.resume(name);
        topic.awaitCommitted();

        assertThat(topic.archived()).hasSize(300).isEqualTo(topic.source());
        assertThat(topic.notes()).isEmpty();
    }
}
