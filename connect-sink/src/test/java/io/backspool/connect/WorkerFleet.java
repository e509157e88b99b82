package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.ConnectorStatus;
import io.backspool.cluster.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;
import org.awaitility.Awaitility;

/** Distributed workers that run one connector. Each has a store of its own, as on separate hosts. */
final class WorkerFleet implements AutoCloseable {
    /** A relative path is in the worker's own directory. */
    static final Path STORE = Path.of("store");

    private final SharedCluster shared;
    private final String connector;
    private final List<Worker> workers = new ArrayList<>();
    private final List<Worker> awake = new ArrayList<>();
    private int tasks;

    WorkerFleet(SharedCluster shared, String connector) {
        this.shared = shared;
        this.connector = connector;
    }

    void addWorker() throws IOException {
        Map<String, String> properties = Map.of(
                "group.id", connector + "-workers",
                "consumer.client.id", clientId(workers.size()),
                "session.timeout.ms", "3000",
                "heartbeat.interval.ms", "300",
                "consumer.session.timeout.ms", "3000",
                "consumer.heartbeat.interval.ms", "300",
                "consumer.metadata.max.age.ms", "1000");
        Worker worker = shared.cluster()
                .startWorker(SharedCluster.PLUGIN_PATH, properties, shared.s3().environment());
        workers.add(worker);
        awake.add(worker);
    }

    private static String clientId(int worker) {
        return "worker-" + worker;
    }

    List<Worker> workers() {
        return List.copyOf(workers);
    }

    static Path store(Worker worker) {
        return worker.logFile().resolveSibling(STORE);
    }

    /** Creates the connector, or has all its tasks start again. */
    void run(Map<String, String> settings, int taskCount) {
        tasks = taskCount;
        Map<String, String> all = new HashMap<>(settings);
        all.put("tasks.max", Integer.toString(tasks));
        awake.get(0).putConnector(connector, all);
    }

    void kill(Worker worker) {
        awake.remove(worker);
        worker.kill();
    }

    /** Kills a worker, and deletes its store. */
    void strip(Worker worker) throws IOException {
        kill(worker);
        try (Stream<Path> files = Files.walk(store(worker))) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    void restart(Worker worker) throws IOException {
        worker.restart();
        awake.add(worker);
    }

    void freeze(Worker worker) throws IOException {
        awake.remove(worker);
        worker.freeze();
    }

    void thaw(Worker worker) throws IOException {
        worker.thaw();
        awake.add(worker);
    }

    /** Waits until all tasks consume, on all the workers that are awake and on no others. */
    void awaitBalanced() {
        List<String> expected =
                awake.stream().map(worker -> clientId(workers.indexOf(worker))).toList();
        await("the partitions are shared by " + expected, () -> {
            List<String> owners = owners();
            return owners.size() == tasks && owners.containsAll(expected) && expected.containsAll(owners);
        });
    }

    /** The worker of each task that has partitions, or none during a rebalance. */
    private List<String> owners() {
        String group = "connect-" + connector;
        return shared.cluster()
                .broker()
                .admin()
                .describeConsumerGroups(List.of(group))
                .all()
                .toCompletionStage()
                .thenApply(groups -> owners(Objects.requireNonNull(groups.get(group))))
                .exceptionally(notYetCreated -> List.of())
                .toCompletableFuture()
                .join();
    }

    private static List<String> owners(ConsumerGroupDescription group) {
        return group.members().stream()
                .filter(member -> group.groupState() == GroupState.STABLE
                        && !member.assignment().topicPartitions().isEmpty())
                .map(MemberDescription::clientId)
                .toList();
    }

    /** Waits until a condition holds, and gives up at once if a task fails. */
    void await(String goal, Callable<Boolean> condition) {
        Awaitility.await(goal)
                .atMost(Duration.ofMinutes(2))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .until(() -> {
                    assertThat(awake.get(0).status(connector).flatMap(ConnectorStatus::failure))
                            .isEmpty();
                    return condition.call();
                });
    }

    @Override
    public void close() {
        workers.forEach(Worker::kill);
    }
}
