package io.backspool.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.Uuid;

/**
 * A KRaft broker, and any number of further brokers and Connect workers. Their settings, data and logs stay in the directory given.
 * Closing the cluster kills them, and so does the end of this JVM, however it comes.
 *
 * <pre>{@code
 * try (LocalCluster cluster = LocalCluster.start(dir)) {
 *     cluster.broker().createTopic("orders", 3);
 *     Worker worker = cluster.startWorker(pluginPath);
 *     worker.putConnector("archive", config);
 *     worker.awaitRunning("archive");
 * }
 * }</pre>
 *
 * <p>The JVMs are tuned to start quickly. Set the system property {@code backspool.cluster.optimize} to {@code true}
 * to give them the optimizing compiler; a test of a benchmark overrules that with {@code backspool.cluster.untimed}.
 * If {@code backspool.cluster.cache} names a directory, the first cluster to close leaves a class-data archive there,
 * from which later ones start sooner.
 */
public final class LocalCluster implements AutoCloseable {
    private final Path dir;
    private final ChildJvm jvm;
    private final Broker.Quorum quorum;
    private final Broker broker;
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final List<Broker> furtherBrokers = new CopyOnWriteArrayList<>();

    private LocalCluster(Path dir, ChildJvm jvm, Map<String, String> brokerProperties) throws IOException {
        this.dir = dir.toAbsolutePath();
        this.jvm = jvm;
        quorum = new Broker.Quorum(Uuid.randomUuid(), Loopback.freeAddress());
        broker = new Broker(jvm, this.dir.resolve("broker"), quorum, 1, brokerProperties);
    }

    /** Starts a broker in a directory that no cluster has used, and returns once it serves clients. */
    public static LocalCluster start(Path dir) throws IOException {
        return start(dir, Map.of());
    }

    /** As {@link #start(Path)}, with broker properties that override the defaults. */
    public static LocalCluster start(Path dir, Map<String, String> brokerProperties) throws IOException {
        return new LocalCluster(dir, ChildJvm.current(dir.toAbsolutePath().resolve("boot")), brokerProperties);
    }

    /** As {@link #start(Path, Map)}, on Kafka 3.9. The caller must depend on {@code local-cluster-kafka-3.9}. */
    public static LocalCluster startKafka39(Path dir, Map<String, String> brokerProperties) throws IOException {
        return new LocalCluster(dir, ChildJvm.kafka39(dir.toAbsolutePath().resolve("boot")), brokerProperties);
    }

    /** Starts a broker with the next ID, from 2, and the default properties. */
    public synchronized Broker startBroker() throws IOException {
        int id = furtherBrokers.size() + 2;
        Broker further = new Broker(jvm, dir.resolve("broker-" + id), quorum, id, Map.of());
        furtherBrokers.add(further);
        return further;
    }

    /** The first broker, which has the ID 1 and is also the controller. */
    public Broker broker() {
        return broker;
    }

    /** Starts a distributed worker, alone in a Connect cluster of its own, and returns once it takes requests. */
    public Worker startWorker(Path pluginPath) throws IOException {
        return startWorker(pluginPath, Map.of());
    }

    /** As {@link #startWorker(Path)}, with worker properties that override the defaults. */
    public Worker startWorker(Path pluginPath, Map<String, String> properties) throws IOException {
        return startWorker(pluginPath, properties, Map.of());
    }

    /** As {@link #startWorker(Path, Map)}, with further variables, such as {@link S3Endpoint#environment()}. */
    public synchronized Worker startWorker(
            Path pluginPath, Map<String, String> properties, Map<String, String> environment) throws IOException {
        Mode mode = Mode.distributed(properties.getOrDefault("group.id", nextName()));
        return start(jvm.withEnvironment(environment), mode, pluginPath, properties);
    }

    /** As {@link #startWorker(Path)}, on Kafka 3.9. The caller must depend on {@code local-cluster-kafka-3.9}. */
    public Worker startKafka39Worker(Path pluginPath) throws IOException {
        return startKafka39Worker(pluginPath, Map.of(), Map.of());
    }

    /** As {@link #startWorker(Path, Map, Map)}, on Kafka 3.9. */
    public synchronized Worker startKafka39Worker(
            Path pluginPath, Map<String, String> properties, Map<String, String> environment) throws IOException {
        ChildJvm older = ChildJvm.kafka39(dir.resolve(nextName()).resolve("boot"));
        return start(older.withEnvironment(environment), Mode.distributed(nextName()), pluginPath, properties);
    }

    /** Starts a standalone worker, which reads its one connector's settings from a file at every start. */
    public synchronized Worker startStandaloneWorker(Path pluginPath, Map<String, String> connector)
            throws IOException {
        Path home = dir.resolve(nextName());
        Path connectorFile = ServerConfig.write(home.resolve("connector.properties"), connector);
        return start(jvm, Mode.standalone(home.resolve("offsets"), connectorFile), pluginPath, Map.of());
    }

    private String nextName() {
        return "worker-" + (workers.size() + 1);
    }

    private Worker start(ChildJvm kafka, Mode mode, Path pluginPath, Map<String, String> properties)
            throws IOException {
        if (!Files.isDirectory(pluginPath)) {
            throw new ClusterException(
                    "The plugin path " + pluginPath + " is not a directory. Run `mvn -DskipTests package`.");
        }
        Map<String, String> all = new HashMap<>();
        all.put("bootstrap.servers", broker.bootstrapServers());
        all.put("plugin.path", pluginPath.toAbsolutePath().toString());
        all.putAll(properties);
        Worker worker = new Worker(kafka, dir.resolve(nextName()), mode, all);
        workers.add(worker);
        worker.restart();
        return worker;
    }

    /** Runs one of Kafka's tools, such as {@code org.apache.kafka.tools.DumpLogSegments}, to its end. */
    public ToolResult runTool(String mainClass, String... args) throws IOException {
        return jvm.tool(mainClass, List.of(args));
    }

    /** Kills the workers and the brokers, and waits until they are gone. The directory stays. */
    @Override
    public void close() {
        workers.forEach(Worker::kill);
        furtherBrokers.forEach(Broker::kill);
        broker.kill();
        jvm.saveClassData();
    }
}
