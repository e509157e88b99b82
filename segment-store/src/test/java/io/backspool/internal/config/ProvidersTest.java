package io.backspool.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.BadInputException;
import io.backspool.spi.BatchInfo;
import io.backspool.spi.Provider;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Settings;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProvidersTest {
    @TempDir
    Path dir;

    /** Needs a setting of its own. */
    public static class Picky implements RollPolicy {
        @Override
        public String name() {
            return "picky";
        }

        @Override
        public Set<String> settingNames() {
            return Set.of("picky.mood");
        }

        @Override
        public void configure(Settings settings) {
            settings.get("picky.mood").orElseThrow(() -> new IllegalArgumentException("picky.mood is required"));
        }

        @Override
        public boolean shouldRoll(SegmentInfo active, BatchInfo next, long nowMillis) {
            return false;
        }
    }

    /** Takes a built-in provider's name. */
    public static final class Twin extends Picky {
        @Override
        public String name() {
            return "size";
        }
    }

    /** Cannot be made. */
    public static final class Broken extends Picky {
        {
            checkLicence();
        }

        private static void checkLicence() {
            throw new IllegalStateException("no licence");
        }
    }

    /** Deletes nothing. */
    public static final class Hoarder implements RetentionPolicy {
        @Override
        public String name() {
            return "hoarder";
        }

        @Override
        public void plan(Partition partition, Plan plan) {}
    }

    @Test
    void retentionPolicyIsFoundByName() throws IOException {
        InstalledProviders providers = with(RetentionPolicy.class, Hoarder.class.getName());
        assertThat(providers.retentionPolicies().create("hoarder")).isInstanceOf(Hoarder.class);
    }

    @Test
    void thirdPartyProviderIsChosenByNameAndValidatesOnlyThen() throws IOException {
        InstalledProviders providers = with(RollPolicy.class, Picky.class.getName());
        assertThat(StoreSettings.parse(Map.of("roll.policy", "picky", "picky.mood", "good"), providers)
                        .forTopic("orders")
                        .newRollPolicies())
                .hasExactlyElementsOfTypes(Picky.class);
        assertThat(StoreSettings.parse(Map.of(), providers).forTopic("orders").newRollPolicies())
                .hasSize(2);
        assertThatThrownBy(() -> StoreSettings.parse(Map.of("roll.policy", "picky"), providers))
                .hasMessageContainingAll("'picky'", "picky.mood is required");
    }

    @ParameterizedTest
    @CsvSource({"Twin, SizeRollPolicy", "Broken, no licence", "Absent, cannot be loaded"})
    void faultyProviderIsNamed(String type, String cause) throws IOException {
        String name = ProvidersTest.class.getName() + "$" + type;
        InstalledProviders providers = with(RollPolicy.class, name);
        assertThatThrownBy(() -> StoreSettings.parse(Map.of(), providers))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(name, cause);
    }

    @Test
    void readerGetsAnIndexFormatOnlyIfItIsInstalled() {
        assertThat(InstalledProviders.indexFormat("kafka").map(Provider::name)).contains("kafka");
        assertThat(InstalledProviders.indexFormat("gone")).isEmpty();
    }

    private InstalledProviders with(Class<? extends Provider> service, String type) throws IOException {
        Path services = Files.createDirectories(dir.resolve("META-INF/services"));
        Files.writeString(services.resolve(service.getName()), type);
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {dir.toUri().toURL()}, getClass().getClassLoader())) {
            return new InstalledProviders(loader);
        }
    }
}
