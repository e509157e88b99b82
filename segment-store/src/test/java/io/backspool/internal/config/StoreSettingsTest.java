package io.backspool.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.record.Compression;
import io.backspool.model.BadInputException;
import io.backspool.spi.Provider;
import io.backspool.spi.Settings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreSettingsTest {
    @Test
    void defaultsApplyAndProvidersAreFreshEachTime() {
        TopicSettings settings = StoreSettings.parse(Map.of()).forTopic("orders");
        assertThat(settings.compression()).isEqualTo(Compression.ZSTD);
        assertThat(settings.segmentBytes()).isEqualTo(1 << 30);
        assertThat(settings.newIndexFormat().name()).isEqualTo("zoned");
        assertThat(settings.newIndexFormat()).isNotSameAs(settings.newIndexFormat());
        assertThat(settings.newRollPolicies()).map(Provider::name).containsExactly("size", "age");
    }

    @Test
    void valuesMayHaveSpacesAroundThem() {
        TopicSettings settings = StoreSettings.parse(Map.of(
                        "compression.type", " Uncompressed", "segment.index.bytes", "24 ", "roll.policy", "age , size"))
                .forTopic("orders");
        assertThat(settings.compression()).isEqualTo(Compression.NONE);
        assertThat(settings.segmentIndexBytes()).isEqualTo(24);
        assertThat(settings.newRollPolicies()).map(Provider::name).containsExactly("age", "size");
    }

    @ParameterizedTest
    @CsvSource({
        "segment.bytes, 1023, from 1024",
        "segment.bytes, 2147483648, to 2147483647",
        "segment.index.bytes, 23, from 24",
        "segment.ms, 7d, a whole number of at least 1",
        "index.interval.bytes, '', whole number",
        "compression.type, producer, zstd",
        "index.format, dense, 'Found: faulty, kafka, zoned'",
        "roll.policy, 'size,hourly', 'Found: age, faulty, size'",
        "log.segment.bytes, 4096, Did you mean segment.bytes?",
        "log.roll.hours, 1, 'Did you mean segment.ms, in milliseconds?'",
        "log.retention.hours, 1, retention.ms",
        "segmnet.bytes, 4096, Did you mean segment.bytes?",
        "SEGMENT_MS, 5, Did you mean segment.ms?",
        "colour, red, The settings are cleanup.policy",
        "retention.ms, -2, at least -1",
        "retention.policy, delete, 'Found: compact, size, time'",
        "cleanup.policy, time, 'delete, compact or both'",
        "min.cleanable.dirty.ratio, 1.5, from 0.0 to 1.0",
        "retention.check.interval.ms, 0, at least 1",
        "override.retention.ms, 5, override.<alias>.<setting>",
        "override.a.topics.regex, (, Unclosed group",
        "override.a.topic.regex, x, Did you mean topics.regex?",
        "override.a.log.retention.hours, 1, Did you mean retention.ms"
    })
    void wrongSettingIsRefusedByNameWithWhatIsRight(String name, String value, String advice) {
        assertThatThrownBy(() -> StoreSettings.parse(Map.of(name, value)))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(name)
                .hasMessageContaining(advice);
    }

    private static List<String> retention(StoreSettings settings, String topic) {
        return settings.forTopic(topic).newRetentionPolicies().stream()
                .map(Provider::name)
                .toList();
    }

    @Test
    void kafkasCleanupPolicyIsUnderstoodUnlessItContradicts() {
        assertThat(retention(StoreSettings.parse(Map.of()), "t")).containsExactly("time", "size");
        assertThat(retention(StoreSettings.parse(Map.of("cleanup.policy", "compact, delete")), "t"))
                .containsExactly("compact", "time", "size");
        assertThatThrownBy(() -> StoreSettings.parse(Map.of("cleanup.policy", "compact", "retention.policy", "time")))
                .hasMessageContaining("agree with retention.policy=time");
    }

    @Test
    void firstOverrideThatMatchesTheWholeNameAppliesAlone() {
        StoreSettings settings = StoreSettings.parse(Map.of(
                "segment.bytes", "2048",
                "retention.policy", "time",
                "override.a.topics.regex", "users",
                "override.a.cleanup.policy", "compact",
                "override.b.topics.regex", "u.*",
                "override.b.segment.bytes", "4096"));
        assertThat(retention(settings, "users")).containsExactly("compact");
        assertThat(settings.forTopic("users").segmentBytes()).isEqualTo(2048);
        assertThat(retention(settings, "users-eu")).containsExactly("time");
        assertThat(settings.forTopic("users-eu").segmentBytes()).isEqualTo(4096);
        assertThat(settings.forTopic("menus").segmentBytes()).isEqualTo(2048);
    }

    @Test
    void problemIsReportedOnceUnderTheNameThatWasWritten() {
        Map<String, String> settings = Map.of(
                "segment.ms", "0",
                "override.a.topics.regex", "a",
                "override.a.retention.ms", "1h",
                "override.a.store.dir", "elsewhere",
                "override.b.retention.ms", "5");
        assertThat(StoreSettings.problemsAmong(settings, Set.of("store.dir")))
                .containsOnlyKeys(
                        "segment.ms", "override.a.retention.ms", "override.a.store.dir", "override.b.topics.regex")
                .allSatisfy((name, problem) -> assertThat(problem).startsWith(name));
    }

    @Test
    void amongAHostsSettingsEveryProblemIsFoundAndStrangersAreIgnored() {
        Map<String, String> settings = Map.of(
                "tasks.max",
                "3",
                "store.dir",
                "x",
                "roll.policy",
                "size",
                "segment.ms",
                "0",
                "segment.jitter.ms",
                "-1",
                "segment.limit",
                "3");
        assertThat(StoreSettings.problemsAmong(settings, Set.of("store.dir")))
                .containsOnlyKeys("segment.ms", "segment.jitter.ms", "segment.limit");
    }

    @Test
    void tableGivesTheDefaultsThatTheBuiltInProvidersUse() {
        Map<String, String> used = new HashMap<>();
        Settings spy = new Settings() {
            @Override
            public Optional<String> get(String name) {
                return Optional.empty();
            }

            @Override
            public long getLong(String name, long fallback, long min, long max) {
                used.put(name, Long.toString(fallback));
                return fallback;
            }

            @Override
            public double getDouble(String name, double fallback, double min, double max) {
                used.put(name, Double.toString(fallback));
                return fallback;
            }
        };
        TopicSettings defaults = StoreSettings.parse(Map.of()).forTopic("orders");
        defaults.newIndexFormat().configure(spy);
        defaults.newRollPolicies().forEach(policy -> policy.configure(spy));
        StoreSettings.parse(Map.of("cleanup.policy", "compact,delete"))
                .forTopic("orders")
                .newRetentionPolicies()
                .forEach(policy -> policy.configure(spy));
        assertThat(used).isNotEmpty();
        assertThat(Arrays.stream(Setting.values()).collect(Collectors.toMap(Setting::key, Setting::defaultValue)))
                .containsAllEntriesOf(used);
    }
}
