package io.backspool.spi.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.backspool.spi.Provider;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/**
 * What every provider must do. Extend one of the four subclasses.
 *
 * @param <P> the extension point
 */
public abstract class ProviderContract<P extends Provider> {
    private final Class<P> kind;

    ProviderContract(Class<P> kind) {
        this.kind = kind;
    }

    /** A new provider that has not been configured. */
    protected abstract P create();

    /** The settings that the provider is tested with. */
    protected Map<String, String> settings() {
        return Map.of();
    }

    /** A new provider, configured with {@link #settings}. */
    protected final P configured() {
        return configured(settings());
    }

    /** A new provider, configured with other settings. */
    protected final P configured(Map<String, String> settings) {
        P provider = create();
        provider.configure(new MapSettings(settings));
        return provider;
    }

    @Test
    void nameFitsInASetting() {
        String name = create().name();
        assertTrue(name.matches("[a-z0-9][a-z0-9-]*"), "'" + name + "' is not lower-case letters, digits and hyphens");
    }

    @Test
    void serviceLoaderFindsItAndNoOtherOfThatName() {
        P provider = create();
        List<Class<?>> found = ServiceLoader.load(kind).stream()
                .filter(candidate -> candidate.get().name().equals(provider.name()))
                .<Class<?>>map(ServiceLoader.Provider::type)
                .toList();
        assertEquals(
                List.of(provider.getClass()),
                found,
                "The classes named '" + provider.name() + "' in META-INF/services/" + kind.getName());
    }

    @Test
    void declaresTheSettingsThatItReads() {
        P provider = create();
        MapSettings settings = new MapSettings(settings());
        provider.configure(settings);
        Set<String> undeclared = new TreeSet<>(settings.asked());
        undeclared.removeAll(provider.settingNames());
        assertEquals(Set.of(), undeclared, "Settings that are read, but missing from settingNames()");
    }

    @Test
    void refusalOfASettingNamesIt() {
        for (String name : create().settingNames()) {
            for (String value : List.of("", "?", "-2", "99999999999999999999")) {
                Map<String, String> settings = new HashMap<>(settings());
                settings.put(name, value);
                try {
                    configured(settings);
                } catch (IllegalArgumentException e) {
                    assertTrue(
                            String.valueOf(e.getMessage()).contains(name),
                            "The refusal of " + name + "=" + value + " does not name the setting: " + e);
                }
            }
        }
    }
}
