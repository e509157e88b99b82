package io.backspool.internal.settings;

import io.backspool.spi.IndexFormat;
import io.backspool.spi.Provider;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.RollPolicy;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The providers that are installed beside the SPI. They are looked for once. */
public final class Providers {
    private static final Logger LOG = LoggerFactory.getLogger(Providers.class);

    // Not the thread's context class loader: in a Connect worker, that depends on who is calling.
    private static final Providers INSTALLED = new Providers(Provider.class.getClassLoader());

    private final Catalog<IndexFormat> indexFormats;
    private final Catalog<RollPolicy> rollPolicies;
    private final Catalog<RetentionPolicy> retentionPolicies;

    Providers(@Nullable ClassLoader loader) {
        indexFormats = new Catalog<>(IndexFormat.class, loader);
        rollPolicies = new Catalog<>(RollPolicy.class, loader);
        retentionPolicies = new Catalog<>(RetentionPolicy.class, loader);
        indexFormats.faults().forEach(LOG::warn);
        rollPolicies.faults().forEach(LOG::warn);
        retentionPolicies.faults().forEach(LOG::warn);
    }

    /**
     * A fresh, unconfigured index format, for readers. It is empty if no provider, or more than one, has that name:
     * a reader can do without an index, so a faulty installation stops only writers.
     */
    public static Optional<IndexFormat> indexFormat(String name) {
        Catalog<IndexFormat> formats = INSTALLED.indexFormats;
        return formats.has(name) ? Optional.of(formats.create(name)) : Optional.empty();
    }

    static Providers installed() {
        return INSTALLED;
    }

    Catalog<IndexFormat> indexFormats() {
        return indexFormats;
    }

    Catalog<RollPolicy> rollPolicies() {
        return rollPolicies;
    }

    Catalog<RetentionPolicy> retentionPolicies() {
        return retentionPolicies;
    }

    /** The names of the store's own settings and of those that any provider declares, sorted. */
    NavigableSet<String> settingNames() {
        NavigableSet<String> names = new TreeSet<>(indexFormats.settingNames());
        names.addAll(rollPolicies.settingNames());
        names.addAll(retentionPolicies.settingNames());
        Arrays.stream(Setting.values()).map(Setting::key).forEach(names::add);
        return names;
    }
}
