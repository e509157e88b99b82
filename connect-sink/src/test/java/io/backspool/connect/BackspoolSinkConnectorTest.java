package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BackspoolSinkConnectorTest {
    @TempDir
    Path dir;

    private final BackspoolSinkConnector connector = new BackspoolSinkConnector();
    private final Map<String, String> settings = new HashMap<>();

    @BeforeEach
    void startFromTheExample() throws IOException {
        settings.putAll(ExampleSettings.of("archive", "orders", dir.resolve("new/store")));
    }

    @Test
    void exampleIsValidAndValidationWritesNothing() {
        settings.putAll(Map.of("tasks.max", "4", "transforms.t.retention.field", "x", "errors.log.enable", "true"));
        assertThat(errors()).isEmpty();
        assertThat(dir).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "key.converter",
                "value.converter",
                "header.converter",
                "consumer.override.isolation.level",
                "consumer.override.auto.offset.reset"
            })
    void missingLineIsPrintedUnlessTheWorkerIsSaidToSetIt(String name) {
        String value = settings.remove(name);
        assertThat(onlyError(name)).contains("Add the line " + name + "=" + value);
        settings.put("strict.validation", "false");
        assertThat(errors()).isEmpty();
    }

    @Test
    void shortConverterNamesAndEitherIsolationLevelWillDo() {
        settings.putAll(
                Map.of("key.converter", "ByteArrayConverter", "consumer.override.isolation.level", "read_uncommitted"));
        assertThat(errors()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "value.converter, org.apache.kafka.connect.json.JsonConverter, ByteArrayConverter",
        "consumer.override.auto.offset.reset, latest, earliest",
        "consumer.override.group.protocol, CONSUMER, classic",
        "topics, 'orders, ../escape', ../escape",
        "store.dir, ' ', Set store.dir",
        "on.source.change, ignore, new-generation",
        "source.check.interval.ms, -1, at least 0",
        "strict.validation, maybe, true or false",
        "segment.bytes, 1GB, whole number",
        "compression.type, brotli, zstd",
        "index.format, dense, 'kafka, zoned'",
        "log.segment.bytes, 4096, Did you mean segment.bytes?",
        "log.retention.hours, 24, retention.ms",
        "override.logs.topics.regex, *, regular expression",
        "override.logs.retention.hours, 1, Did you mean retention.ms",
        "source.admin.bootstrap.servers, kafka, host:port",
        "source.admin.bootstrap.server, kafka:9092, Did you mean source.admin.bootstrap.servers?",
        "source.admin.security.protocol, TLS, SASL_SSL",
        "snapshot.intervals.ms, 1000, Did you mean snapshot.interval.ms?",
        "store.directory, x, store.dir",
        "on.source.chnage, fail, Did you mean on.source.change?"
    })
    void wrongSettingGetsOneMessageThatSaysWhatIsRight(String name, String value, String advice) {
        settings.put(name, value);
        assertThat(onlyError(name)).contains(advice);
    }

    @ParameterizedTest
    @CsvSource({"source.admin.security.protocol, SSL", "snapshot.interval.ms, 1000", "snapshot.retention.ms, 1000"})
    void snapshotSettingNeedsTheServers(String name, String value) {
        settings.put(name, value);
        assertThat(onlyError("source.admin.bootstrap.servers")).contains(name + " has no effect");
        settings.put("source.admin.bootstrap.servers", "a.example:9092, [::1]:9093");
        settings.put("source.admin.option.of.a.login.handler", "x");
        assertThat(errors()).isEmpty();
    }

    @Test
    void lenientValidationStillRefusesAResetThatSkipsRecords() {
        settings.putAll(Map.of("strict.validation", "false", "consumer.override.auto.offset.reset", "latest"));
        assertThat(onlyError("consumer.override.auto.offset.reset")).contains("earliest");
    }

    @Test
    void automaticCommitsAreRefusedOnlyIfTasksStartFromThem() {
        settings.put("consumer.override.enable.auto.commit", "TRUE");
        assertThat(errors()).isEmpty();
        settings.put("resume.from", "group");
        assertThat(onlyError("consumer.override.enable.auto.commit")).contains("Remove", "fsynced");
    }

    @Test
    void storeDirIsRequired() {
        settings.remove("store.dir");
        assertThat(onlyError("store.dir")).contains("Set store.dir");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "notes.txt", "notes.txt/store"})
    void storeDirThatHoldsSomethingElseIsRefused(String path) throws IOException {
        Files.writeString(dir.resolve("notes.txt"), "mine");
        settings.put("store.dir", dir.resolve(path).toString());
        assertThat(onlyError("store.dir")).contains(dir.toString());
    }

    @Test
    void existingStoreIsAccepted() throws IOException {
        ArchiveWriter.open(dir, Map.of()).close();
        settings.put("store.dir", dir.toString());
        assertThat(errors()).isEmpty();
    }

    @Test
    void manualListsExactlyTheDefinedSettings() throws IOException {
        List<String> defined = connector.config().configKeys().values().stream()
                .map(BackspoolSinkConnectorTest::row)
                .toList();
        List<String> rows = Files.readAllLines(Path.of("../docs/settings.md")).stream()
                .takeWhile(line -> !line.startsWith("## Required lines"))
                .filter(line -> line.startsWith("| `"))
                .map(line -> line.replace("`", ""))
                .toList();
        assertThat(rows).containsExactlyElementsOf(defined);
    }

    private static String row(ConfigDef.ConfigKey key) {
        Object value = !key.hasDefault() ? "required" : "".equals(key.defaultValue) ? "none" : key.defaultValue;
        return "| " + key.name + " | " + value + " | " + key.documentation + " |";
    }

    private String onlyError(String name) {
        Map<String, List<String>> errors = errors();
        assertThat(errors).containsOnlyKeys(name);
        assertThat(errors.get(name)).hasSize(1);
        return errors.get(name).get(0);
    }

    private Map<String, List<String>> errors() {
        return connector.validate(settings).configValues().stream()
                .filter(value -> !value.errorMessages().isEmpty())
                .collect(Collectors.toMap(ConfigValue::name, ConfigValue::errorMessages));
    }
}
