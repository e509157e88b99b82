package io.backspool.connect.internal;

import io.backspool.internal.ingest.IngestStore;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.sink.SinkConnector;

/** Validates a connector's configuration for Connect, with one error for each bad setting. It writes nothing. */
public final class ConnectorValidator {
    private static final String GROUP_PROTOCOL = "consumer.override.group.protocol";

    private final Map<String, String> settings;
    private final ConfigDef definition = SinkConfig.definition();
    private final Map<String, ConfigValue> results;

    /** A validator of one configuration. */
    public ConnectorValidator(Map<String, String> settings) {
        this.settings = settings;
        results = new TreeMap<>(definition.validateAll(settings));
    }

    /** The verdict on each setting. */
    public Config validate() {
        Map<String, String> problems = IngestStore.Config.problems(settings, definition.names());
        problems.forEach(this::addError);
        if (problems.isEmpty()
                && SinkConfig.resumesFromGroup(settings)
                && new IngestStore.Config(settings, definition.names()).uploads()) {
            addError(SinkConfig.RESUME_FROM, SinkConfig.GROUP_WITH_BUCKET);
        }
        SourceAdminConfig.problems(settings).forEach(this::addError);
        checkRequiredSettings();
        checkGroupProtocol();
        checkAutoCommit();
        checkTopics();
        checkStoreDir();
        return new Config(List.copyOf(results.values()));
    }

    private void checkRequiredSettings() {
        boolean strict = !text(SinkConfig.STRICT_VALIDATION).equalsIgnoreCase("false");
        for (RequiredSetting required : RequiredSetting.ALL) {
            required.problem(settings.get(required.key()), strict)
                    .ifPresent(problem -> addError(required.key(), problem));
        }
    }

    private void checkGroupProtocol() {
        if (text(GROUP_PROTOCOL).equalsIgnoreCase("consumer")) {
            addError(
                    GROUP_PROTOCOL,
                    "Remove " + GROUP_PROTOCOL + "=consumer, or set it to classic: with that protocol the"
                            + " Connect runtime can kill a task when its partitions are revoked.");
        }
    }

    private void checkAutoCommit() {
        if (RiskySettings.commitsAutomatically(settings) && SinkConfig.resumesFromGroup(settings)) {
            addError(
                    RiskySettings.AUTO_COMMIT,
                    "Remove " + RiskySettings.AUTO_COMMIT + "=true: it commits offsets before their records are"
                            + " fsynced, so with resume.from=group a crash would lose records.");
        }
    }

    private void checkTopics() {
        for (String topic : text(SinkConnector.TOPICS_CONFIG).split(",", -1)) {
            try {
                if (!topic.isBlank()) {
                    IngestStore.Config.checkTopic(topic.strip());
                }
            } catch (BadInputException e) {
                addError(SinkConnector.TOPICS_CONFIG, String.valueOf(e.getMessage()));
            }
        }
    }

    private void checkStoreDir() {
        String name = SinkConfig.STORE_DIR;
        if (text(name).isEmpty()) {
            addError(name, "Set " + name + " to the directory that is to hold the archive.");
            return;
        }
        try {
            Path dir = IngestStore.Config.directory(text(name));
            boolean exists = IngestStore.exists(dir);
            Path nearest = dir;
            while (!Files.exists(nearest) && nearest.getParent() != null) {
                nearest = nearest.getParent();
            }
            if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
                addError(
                        name,
                        name + ": the worker cannot " + (exists ? "write to " : "create ") + dir + ", because "
                                + nearest + " is not a writable directory.");
            }
        } catch (BadInputException | InvalidPathException e) {
            addError(name, name + ": " + e.getMessage());
        } catch (IOException e) {
            addError(name, name + " cannot be read: " + e);
        }
    }

    private String text(String name) {
        return SinkConfig.text(settings, name);
    }

    /** Replaces any earlier message on this setting, which can only be a vaguer one on the same fault. */
    private void addError(String name, String problem) {
        ConfigValue earlier = results.get(name);
        Object value = earlier == null ? null : earlier.value();
        results.put(name, new ConfigValue(name, value, new ArrayList<>(), new ArrayList<>(List.of(problem))));
    }
}
