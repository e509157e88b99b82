package io.backspool.internal.config;

import io.backspool.model.BackspoolException;
import io.backspool.model.BadInputException;
import io.backspool.spi.Provider;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.Spliterator;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The providers of one extension point by name, as {@link InstalledProviders} loads them. Immutable. */
final class ProviderCatalog<P extends Provider> {
    private static final Pattern LEGAL_NAME = Pattern.compile("[a-z0-9-]+");

    // A ServiceLoader tries to go on after an error, but does not promise to get anywhere.
    private static final int MAX_FAULTS = 20;

    private final Class<P> service;
    private final NavigableMap<String, ServiceLoader.Provider<P>> byName = new TreeMap<>();
    private final Set<String> ambiguous = new HashSet<>();
    private final Set<String> settingNames = new HashSet<>();
    private final List<String> faults = new ArrayList<>();

    ProviderCatalog(Class<P> service, @Nullable ClassLoader loader) {
        this.service = service;
        Spliterator<ServiceLoader.Provider<P>> found =
                ServiceLoader.load(service, loader).stream().spliterator();
        boolean more = true;
        while (more && faults.size() < MAX_FAULTS) {
            try {
                more = found.tryAdvance(this::add);
            } catch (ServiceConfigurationError | LinkageError e) {
                faults.add("A provider of " + service.getSimpleName() + " cannot be loaded: " + describe(e));
            }
        }
    }

    private void add(ServiceLoader.Provider<P> factory) {
        String type = factory.type().getName();
        String name;
        Set<String> declared;
        try {
            P provider = factory.get();
            name = provider.name();
            declared = Set.copyOf(provider.settingNames());
        } catch (Throwable e) {
            faults.add("The provider " + type + " is broken: " + describe(e));
            return;
        }
        if (name == null || !LEGAL_NAME.matcher(name).matches()) {
            faults.add("The provider " + type + " calls itself '" + name
                    + "', but a name consists of lower-case letters, digits and hyphens.");
            return;
        }
        ServiceLoader.Provider<P> other = byName.putIfAbsent(name, factory);
        if (other == null) {
            settingNames.addAll(declared);
        } else {
            ambiguous.add(name);
            faults.add("Two providers of " + service.getSimpleName() + " are named '" + name + "': "
                    + other.type().getName() + " and " + type + ". Remove one of them.");
        }
    }

    private static String describe(Throwable e) {
        return e.getCause() == null ? e.toString() : e.getMessage() + " (" + e.getCause() + ")";
    }

    /** What went wrong during discovery. */
    List<String> faults() {
        return List.copyOf(faults);
    }

    /** The names found, sorted. */
    List<String> names() {
        return List.copyOf(byName.keySet());
    }

    /** Every setting that one of the providers declares. */
    Set<String> settingNames() {
        return Set.copyOf(settingNames);
    }

    /** Whether exactly one provider has this name. */
    boolean has(String name) {
        return byName.containsKey(name) && !ambiguous.contains(name);
    }

    /** A fresh, unconfigured instance. */
    P create(String name) {
        ServiceLoader.Provider<P> factory = byName.get(name);
        if (factory == null) {
            throw new BadInputException("No " + service.getSimpleName() + " is named '" + name + "'. Found: "
                    + String.join(", ", byName.keySet()) + ".");
        }
        try {
            return factory.get();
        } catch (ServiceConfigurationError e) {
            throw new BackspoolException("The provider " + factory.type().getName() + " is broken: " + describe(e), e);
        }
    }
}
