package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cluster.Broker;
import io.backspool.cluster.Worker;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.GroupState;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.Resolver.class)
class ScaleOutIT {
    private static final String NAME = "scaled";

    private final SharedCluster shared;
    private final Broker broker;
    private final List<Worker> workers = new ArrayList<>();

    ScaleOutIT(SharedCluster shared) {
        this.shared = shared;
        broker = shared.cluster().broker();
    }

    @AfterEach
    void killWorkers() {
        workers.forEach(Worker::kill);
    }

    @Test
    void twoStoresHoldEveryRecordAfterOneOfTwoWorkersIsKilledMidstream() throws Exception {
        ArchivedTopic topic = new ArchivedTopic(shared, NAME, 4, Map.of());
        Worker survivor = startWorker();
        Worker victim = startWorker();
        // A relative path gives each worker a directory of its own, as separate hosts would.
        Map<String, String> settings = ExampleSettings.of(NAME, NAME, Path.of("store"));
        settings.putAll(Map.of("tasks.max", "2", "resume.from", "group", "segment.bytes", "50000"));
        survivor.putConnector(NAME, settings);
        survivor.await(NAME, "share the partitions", () -> runsOnTwoWorkers(survivor) && groupHasTwoMembers());

        AtomicBoolean producing = new AtomicBoolean(true);
        CompletableFuture<Void> producer = CompletableFuture.runAsync(() -> {
            Orders orders = new Orders(NAME, 4);
            while (producing.get()) {
                broker.produce(orders.next(200));
            }
            broker.produce(orders.next(200));
        });
        try {
            survivor.await(
                    NAME,
                    "get under way",
                    () -> topic.committed().values().stream()
                                    .filter(offset -> offset > 200)
                                    .count()
                            == 4);
            victim.kill();
        } finally {
            producing.set(false);
        }
        producer.get();
        List<ArchivedRecord> source = topic.source();
        survivor.await(
                NAME,
                "take over",
                () -> topic.committed().values().stream()
                                .mapToLong(Long::longValue)
                                .sum()
                        == source.size());

        List<String> warnings = new ArrayList<>();
        assertThat(replay(workers, warnings)).isEqualTo(source);
        assertThat(replay(List.of(survivor), warnings)).hasSizeLessThan(source.size());
        assertThat(replay(List.of(victim), warnings)).hasSizeBetween(400, source.size() - 1);
        assertThat(warnings).isEmpty();
    }

    private Worker startWorker() throws IOException {
        Worker worker = shared.cluster().startWorker(Path.of("target/plugin"), Map.of("group.id", "scale-out"));
        workers.add(worker);
        return worker;
    }

    private static boolean runsOnTwoWorkers(Worker worker) {
        return worker.status(NAME)
                .filter(status -> status.allIn("RUNNING"))
                .filter(status -> status.tasks().stream()
                                .map(task -> task.workerId())
                                .distinct()
                                .count()
                        == 2)
                .isPresent();
    }

    private boolean groupHasTwoMembers() {
        String group = "connect-" + NAME;
        return broker.admin()
                .describeConsumerGroups(List.of(group))
                .all()
                .toCompletionStage()
                .thenApply(groups -> Objects.requireNonNull(groups.get(group)))
                .thenApply(found -> found.groupState() == GroupState.STABLE
                        && found.members().size() == 2)
                .exceptionally(notYetCreated -> false)
                .toCompletableFuture()
                .join();
    }

    private static List<ArchivedRecord> replay(List<Worker> owners, List<String> warnings) throws IOException {
        List<Path> stores = owners.stream()
                .map(worker -> worker.logFile().resolveSibling("store"))
                .toList();
        try (Archive archive = Archive.open(stores, warnings::add);
                Replay replay = archive.replay(Query.allTopics().order(Order.OFFSET))) {
            return replay.stream().toList();
        }
    }
}
