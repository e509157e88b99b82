package io.backspool.connect.internal;

import io.backspool.internal.ingest.IngestStore;
import io.backspool.model.BadInputException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Width;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The connector's settings, parsed. */
public record SinkConfig(
        String connectorName,
        Path storeDir,
        IngestStore.Config storeConfig,
        long sourceCheckIntervalMillis,
        TrackerRules rules,
        @Nullable SourceAdminConfig sourceAdmin) {
    static final String STORE_DIR = "store.dir";
    static final String RESUME_FROM = "resume.from";
    static final String GROUP_WITH_BUCKET =
            "resume.from=group cannot be used with remote.url: a task that takes over a partition goes on from the bucket, which the group may be ahead of. Leave resume.from out.";
    static final String ON_SOURCE_CHANGE = "on.source.change";
    private static final String SOURCE_CHECK_INTERVAL_MS = "source.check.interval.ms";
    static final String STRICT_VALIDATION = "strict.validation";

    private static final String STORE = "store";
    private static final String GROUP = "group";
    private static final String NEW_GENERATION = "new-generation";
    private static final String FAIL = "fail";

    /** Parses a connector's settings, for a task whose checks have this {@link TrackerRules#window}. */
    static SinkConfig parse(Map<String, String> settings, int window) {
        ConfigDef definition = definition();
        IngestStore.Config storeConfig = new IngestStore.Config(settings, definition.names());
        Map<String, Object> values = definition.parse(settings);
        if (storeConfig.uploads() && resumesFromGroup(settings)) {
            throw new BadInputException(GROUP_WITH_BUCKET);
        }
        String name = Objects.requireNonNullElse(settings.get("name"), "unnamed");
        return new SinkConfig(
                name,
                IngestStore.Config.directory((String) required(values, STORE_DIR)),
                storeConfig,
                (Long) required(values, SOURCE_CHECK_INTERVAL_MS),
                new TrackerRules(
                        !text(settings, "transforms").isEmpty(),
                        required(values, ON_SOURCE_CHANGE).equals(FAIL),
                        required(values, RESUME_FROM).equals(GROUP),
                        window),
                SourceAdminConfig.isEnabled(settings)
                        ? new SourceAdminConfig(
                                settings, name, (Long) required(values, SourceAdminConfig.INTERVAL_MS), (Long)
                                        required(values, SourceAdminConfig.RETENTION_MS))
                        : null);
    }

    private static Object required(Map<String, Object> values, String name) {
        Object value = values.get(name);
        if (value == null) {
            throw new ConfigException(name + " must not be null.");
        }
        return value;
    }

    /** Every setting of the connector and of the store, with its default and description. */
    public static ConfigDef definition() {
        ConfigDef definition = new ConfigDef();
        define(
                definition,
                STORE_DIR,
                ConfigDef.Type.STRING,
                ConfigDef.NO_DEFAULT_VALUE,
                SinkConfig::checkPath,
                "The store's directory, on a local disk of each worker. It is created if missing.");
        define(
                definition,
                RESUME_FROM,
                ConfigDef.Type.STRING,
                STORE,
                ConfigDef.ValidString.in(STORE, GROUP),
                "Where a task takes up a partition: store is after the last record in its own store, and group is at"
                        + " the consumer group's offset, for workers that have a store each.");
        define(
                definition,
                ON_SOURCE_CHANGE,
                ConfigDef.Type.STRING,
                NEW_GENERATION,
                ConfigDef.ValidString.in(NEW_GENERATION, FAIL),
                "What to do when a topic turns out to have been recreated or truncated: new-generation archives it"
                        + " beside the old records, and fail stops the task.");
        define(
                definition,
                SOURCE_CHECK_INTERVAL_MS,
                ConfigDef.Type.LONG,
                60_000L,
                ConfigDef.Range.atLeast(0),
                "How often the sink fetches an archived record again, to check that the topic is still the same one.");
        define(
                definition,
                STRICT_VALIDATION,
                ConfigDef.Type.BOOLEAN,
                true,
                null,
                "Whether the connector itself must set the three converters, the isolation level and the offset reset."
                        + " Turn it off only where the worker sets them.");
        defineSnapshots(definition);
        IngestStore.Config.define((name, numeric, defaultValue, description) -> {
            ConfigDef.Type type = numeric ? ConfigDef.Type.LONG : ConfigDef.Type.STRING;
            int order = definition.names().size();
            definition.define(
                    name, type, defaultValue, Importance.LOW, description, "Store", order, Width.MEDIUM, name);
        });
        return definition;
    }

    private static void defineSnapshots(ConfigDef definition) {
        define(
                definition,
                SourceAdminConfig.SERVERS,
                ConfigDef.Type.STRING,
                "",
                null,
                "The brokers that the worker consumes from. Setting it turns on snapshots of the topics' settings and"
                        + " the consumer groups, and lets the sink tell a recreated topic by its ID. Any other setting"
                        + " of Kafka's Admin client takes the same prefix.");
        define(
                definition,
                SourceAdminConfig.INTERVAL_MS,
                ConfigDef.Type.LONG,
                60_000L,
                ConfigDef.Range.atLeast(100),
                "How often a snapshot is taken.");
        define(
                definition,
                SourceAdminConfig.RETENTION_MS,
                ConfigDef.Type.LONG,
                -1L,
                ConfigDef.Range.atLeast(-1),
                "How long snapshots are kept, or -1 to keep all. The last one before that period stays too.");
    }

    private static void define(
            ConfigDef definition,
            String name,
            ConfigDef.Type type,
            Object defaultValue,
            ConfigDef.@Nullable Validator validator,
            String description) {
        Importance importance = name.equals(STORE_DIR) ? Importance.HIGH : Importance.MEDIUM;
        int order = definition.names().size();
        definition.define(
                name, type, defaultValue, validator, importance, description, "Sink", order, Width.LONG, name);
    }

    private static void checkPath(String name, @Nullable Object value) {
        if (value == null || value.toString().isBlank()) {
            throw new ConfigException(name + " must name a directory.");
        }
    }

    /** Whether the consumer group, and not the store, says where a task starts. */
    public static boolean resumesFromGroup(Map<String, String> settings) {
        return text(settings, RESUME_FROM).equals(GROUP);
    }

    /** A setting as it was written, less any surrounding space. It is empty if the setting is absent. */
    static String text(Map<String, String> settings, String name) {
        return Objects.requireNonNullElse(settings.get(name), "").strip();
    }
}
