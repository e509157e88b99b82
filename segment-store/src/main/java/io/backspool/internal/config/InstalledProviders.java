package io.backspool.internal.config;

import io.backspool.spi.IndexFormat;
import io.backspool.spi.Provider;
import io.backspool.spi.RemoteStorage;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.RollPolicy;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The providers installed beside the SPI, which settings choose by name. They are loaded once. */
public record InstalledProviders(
        ProviderCatalog<IndexFormat> indexFormats,
        ProviderCatalog<RollPolicy> rollPolicies,
        ProviderCatalog<RetentionPolicy> retentionPolicies,
        ProviderCatalog<RemoteStorage> remoteStorages) {
    private static final Logger LOG = LoggerFactory.getLogger(InstalledProviders.class);

    // Not the thread's context class loader: in a Connect worker, that depends on who is calling.
    static final InstalledProviders INSTALLED = new InstalledProviders(Provider.class.getClassLoader());

    InstalledProviders(@Nullable ClassLoader loader) {
        this(
                new ProviderCatalog<>(IndexFormat.class, loader),
                new ProviderCatalog<>(RollPolicy.class, loader),
                new ProviderCatalog<>(RetentionPolicy.class, loader),
                new ProviderCatalog<>(RemoteStorage.class, loader));
        indexFormats.faults().forEach(LOG::warn);
        rollPolicies.faults().forEach(LOG::warn);
        retentionPolicies.faults().forEach(LOG::warn);
        remoteStorages.faults().forEach(LOG::warn);
    }

    /**
     * A fresh, unconfigured index format, for readers. It is empty if no provider, or more than one, has that name:
     * a reader can do without an index, so a faulty installation stops only writers.
     */
    public static Optional<IndexFormat> indexFormat(String name) {
        ProviderCatalog<IndexFormat> formats = INSTALLED.indexFormats;
        return formats.has(name) ? Optional.of(formats.create(name)) : Optional.empty();
    }

    /** The names of the store's own settings and of those that any provider declares, sorted. */
    NavigableSet<String> settingNames() {
        NavigableSet<String> names = new TreeSet<>(indexFormats.settingNames());
        names.addAll(rollPolicies.settingNames());
        names.addAll(retentionPolicies.settingNames());
        names.addAll(remoteStorages.settingNames());
        Arrays.stream(Setting.values()).map(Setting::key).forEach(names::add);
        return names;
    }
}
