package io.backspool.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.batch.Compression;
import io.backspool.model.BadInputException;
import io.backspool.spi.Provider;
import io.backspool.spi.Settings;
import java.util.Arrays;
import java.util.HashMap;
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
        "index.format, dense, 'Found: kafka, zoned'",
        "roll.policy, 'size,hourly', 'Found: age, size'",
        "log.segment.bytes, 4096, Did you mean segment.bytes?",
        "log.roll.hours, 1, 'Did you mean segment.ms, in milliseconds?'",
        "log.retention.hours, 1, retention.ms",
        "segmnet.bytes, 4096, Did you mean segment.bytes?",
        "SEGMENT_MS, 5, Did you mean segment.ms?",
        "colour, red, The settings are compression.type"
    })
    void wrongSettingIsRefusedByNameWithWhatIsRight(String name, String value, String advice) {
        assertThatThrownBy(() -> StoreSettings.parse(Map.of(name, value)))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(name)
                .hasMessageContaining(advice);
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
        assertThat(used).isNotEmpty();
        assertThat(Arrays.stream(Setting.values()).collect(Collectors.toMap(Setting::key, Setting::defaultValue)))
                .containsAllEntriesOf(used);
    }
}
