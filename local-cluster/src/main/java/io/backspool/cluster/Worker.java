package io.backspool.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A forked Connect worker. A request that it refuses throws {@link ClusterException}. */
public final class Worker {
    private final ChildJvm jvm;
    private final Path dir;
    private final Mode mode;
    private final Map<String, String> properties;
    private volatile @Nullable Run run;

    /** One life of the worker. Each has its own port, which tells its statuses from those of the last. */
    private record Run(ChildProcess process, RestClient rest) {}

    Worker(ChildJvm jvm, Path dir, Mode mode, Map<String, String> properties) {
        this.jvm = jvm;
        this.dir = dir;
        this.mode = mode;
        this.properties = Map.copyOf(properties);
    }

    /** The root of the REST API. It changes at a restart. */
    public URI url() {
        return URI.create("http://" + running().rest().address());
    }

    /** The process ID. */
    public long pid() {
        return running().process().pid();
    }

    /** The log file, which restarts append to. */
    public Path logFile() {
        return dir.resolve("worker.log");
    }

    /** All that the worker has logged. */
    public String log() {
        return ChildProcess.text(logFile());
    }

    /** Sends SIGKILL, and waits until the process is gone. */
    public void kill() {
        Run last = run;
        if (last != null) {
            last.process().close();
        }
    }

    /** Freezes the worker with SIGSTOP. Its connections stay open, and it keeps its locks. */
    public void freeze() throws IOException {
        running().process().signal("STOP");
    }

    /** Lets a frozen worker go on. */
    public void thaw() throws IOException {
        running().process().signal("CONT");
    }

    /** Shuts the worker down in good order. */
    public void stop() {
        running().process().stop();
    }

    /** Kills the worker if it is alive, starts it again with the same connectors, and waits until it takes requests. */
    public void restart() throws IOException {
        kill();
        RestClient rest = new RestClient(Loopback.freeAddress());
        Map<String, String> own = new HashMap<>(mode.settings());
        own.put("listeners", "http://" + rest.address());
        List<Path> configs = new ArrayList<>();
        configs.add(ServerConfig.write(dir.resolve("worker.properties"), "worker.properties", own, properties));
        configs.addAll(mode.connectorFiles());
        ChildProcess process = jvm.server("worker", logFile(), mode.mainClass(), configs);
        run = new Run(process, rest);
        process.await("start", () -> rest.send("GET", "/health", null).ok());
    }

    /** Creates a connector, or replaces its settings. */
    public void putConnector(String name, Map<String, String> config) {
        request("PUT", connector(name) + "/config", config);
    }

    /** The errors that validation finds, by setting. Empty if the settings are valid. */
    public Map<String, List<String>> validate(Map<String, String> config) {
        String plugin = requireNonNull(config.get("connector.class"), "connector.class");
        Map<String, String> named = new HashMap<>(config);
        named.putIfAbsent("name", "validation");
        Map<String, List<String>> errors = new TreeMap<>();
        for (JsonNode setting : request("PUT", "/connector-plugins/" + encode(plugin) + "/config/validate", named)
                .path("configs")) {
            JsonNode value = setting.path("value");
            for (JsonNode error : value.path("errors")) {
                errors.computeIfAbsent(value.path("name").asText(), key -> new ArrayList<>())
                        .add(error.asText());
            }
        }
        return errors;
    }

    /** Deletes a connector. Its tasks stop soon after. */
    public void deleteConnector(String name) {
        request("DELETE", connector(name), null);
    }

    /** Pauses a connector, and waits until its tasks have paused. */
    public void pause(String name) {
        request("PUT", connector(name) + "/pause", null);
        awaitState(name, "PAUSED");
    }

    /** Resumes a connector, and waits until its tasks run. */
    public void resume(String name) {
        request("PUT", connector(name) + "/resume", null);
        awaitRunning(name);
    }

    /** A connector's status; empty until the worker has published one. */
    public Optional<ConnectorStatus> status(String name) {
        RestClient.Reply reply = running().rest().send("GET", connector(name) + "/status", null);
        if (reply.status() == 404) {
            return Optional.empty();
        }
        JsonNode status = reply.orThrow();
        List<ConnectorStatus.Instance> tasks = new ArrayList<>();
        status.path("tasks").forEach(task -> tasks.add(instance(task)));
        return Optional.of(new ConnectorStatus(instance(status.path("connector")), List.copyOf(tasks)));
    }

    /** Waits until a connector and its tasks run on this worker. A failure is thrown with its stack trace. */
    public void awaitRunning(String name) {
        awaitState(name, "RUNNING");
    }

    /** Waits until a condition holds, and gives up at once if the connector, a task or the worker fails. */
    public void await(String name, String goal, BooleanSupplier condition) {
        ChildProcess process = running().process();
        process.await(goal, () -> {
            Optional<String> failure = currentStatus(name).flatMap(ConnectorStatus::failure);
            if (failure.isPresent()) {
                throw process.failure("reports that " + name + " failed: " + failure.get());
            }
            return condition.getAsBoolean();
        });
    }

    /** Sends any request, with a body that becomes JSON. It is repeated while the worker rebalances. */
    public JsonNode request(String method, String path, @Nullable Object body) {
        Run current = running();
        List<RestClient.Reply> replies = new ArrayList<>();
        current.process().await("finish rebalancing", () -> {
            replies.add(0, current.rest().send(method, path, body));
            return !replies.get(0).conflict();
        });
        return replies.get(0).orThrow();
    }

    private void awaitState(String name, String state) {
        await(
                name,
                "bring " + name + " to " + state,
                () -> currentStatus(name).filter(status -> status.allIn(state)).isPresent());
    }

    /** The status, unless a killed worker left some of it behind. */
    private Optional<ConnectorStatus> currentStatus(String name) {
        String id = running().rest().address();
        return status(name)
                .filter(status -> status.instances()
                        .allMatch(instance -> instance.workerId().equals(id)));
    }

    private Run running() {
        return requireNonNull(run, "The worker has not started.");
    }

    private static ConnectorStatus.Instance instance(JsonNode node) {
        return new ConnectorStatus.Instance(
                node.path("state").asText(),
                node.path("worker_id").asText(),
                node.path("trace").asText());
    }

    private static String connector(String name) {
        return "/connectors/" + encode(name);
    }

    private static String encode(String segment) {
        return URLEncoder.encode(segment, UTF_8).replace("+", "%20");
    }
}
