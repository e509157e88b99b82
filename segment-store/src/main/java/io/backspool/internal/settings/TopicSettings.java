package io.backspool.internal.settings;

import io.backspool.internal.batch.Compression;
import io.backspool.spi.IndexFormat;
import io.backspool.spi.Provider;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.Settings;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The validated settings in force for one topic. Immutable. */
public final class TopicSettings implements Settings {
    private static final int MIN_SEGMENT_BYTES = 1024;

    // Room for one time index entry, and for the final one that is added at roll.
    private static final int MIN_INDEX_BYTES = 24;

    private final Values values;
    private final Providers providers;
    private final Compression compression;
    private final int segmentBytes;
    private final int segmentIndexBytes;
    private final String indexFormat;
    private final List<String> rollPolicies;

    /** Reads the settings, and adds to {@code problems} what is wrong. The result is of use only if nothing is. */
    TopicSettings(Map<String, String> text, Providers providers, Map<String, String> problems) {
        this.providers = providers;
        values = new Values(text, (name, problem) -> {
            throw new IllegalArgumentException(problem);
        });
        Values checked = new Values(text, problems::putIfAbsent);
        compression = compression(checked);
        segmentBytes = checked.integer(Setting.SEGMENT_BYTES, MIN_SEGMENT_BYTES);
        segmentIndexBytes = checked.integer(Setting.SEGMENT_INDEX_BYTES, MIN_INDEX_BYTES);
        indexFormat = checked.text(Setting.INDEX_FORMAT);
        rollPolicies = Arrays.stream(checked.text(Setting.ROLL_POLICY).split(",", -1))
                .map(String::strip)
                .distinct()
                .toList();
        check(providers.indexFormats(), Setting.INDEX_FORMAT.key(), List.of(indexFormat), checked, problems);
        check(providers.rollPolicies(), Setting.ROLL_POLICY.key(), rollPolicies, checked, problems);
    }

    private static Compression compression(Values values) {
        return switch (values.text(Setting.COMPRESSION_TYPE).toLowerCase(Locale.ROOT)) {
            case "none", "uncompressed" -> Compression.NONE;
            case "gzip" -> Compression.GZIP;
            case "snappy" -> Compression.SNAPPY;
            case "lz4" -> Compression.LZ4;
            case "zstd" -> Compression.ZSTD;
            default -> {
                values.refuse(Setting.COMPRESSION_TYPE.key(), "zstd, lz4, snappy, gzip or none");
                yield Compression.NONE;
            }
        };
    }

    private static void check(
            Catalog<?> catalog, String selector, List<String> chosen, Values values, Map<String, String> problems) {
        if (!catalog.faults().isEmpty()) {
            problems.putIfAbsent(selector, selector + ": " + String.join(" ", catalog.faults()));
        }
        // Providers that are not chosen check their numbers too, but need not have all that they require.
        Set<String> names = new LinkedHashSet<>(chosen);
        names.addAll(catalog.names());
        for (String name : names) {
            try {
                catalog.create(name).configure(values);
            } catch (RuntimeException | LinkageError e) {
                if (chosen.contains(name)) {
                    problems.putIfAbsent(selector, selector + ": " + explain(name, catalog.has(name), e));
                }
            }
        }
    }

    private static String explain(String provider, boolean found, Throwable e) {
        if (!found) {
            return String.valueOf(e.getMessage());
        }
        return e instanceof IllegalArgumentException
                ? "the provider '" + provider + "' refuses its settings: " + e.getMessage()
                : "the provider '" + provider + "' failed: " + e;
    }

    /** The codec of new batches. */
    public Compression compression() {
        return compression;
    }

    /** The size that segments aim at. */
    public int segmentBytes() {
        return segmentBytes;
    }

    /** The size limit of each index file. */
    public int segmentIndexBytes() {
        return segmentIndexBytes;
    }

    /** A fresh, configured instance of the format for new segments. */
    public IndexFormat newIndexFormat() {
        return configured(providers.indexFormats().create(indexFormat));
    }

    /** Fresh, configured instances of the roll policies. */
    public List<RollPolicy> newRollPolicies() {
        return rollPolicies.stream()
                .map(name -> configured(providers.rollPolicies().create(name)))
                .toList();
    }

    private <P extends Provider> P configured(P provider) {
        provider.configure(this);
        return provider;
    }

    @Override
    public Optional<String> get(String name) {
        return values.get(name);
    }

    @Override
    public long getLong(String name, long fallback, long min, long max) {
        return values.getLong(name, fallback, min, max);
    }

    @Override
    public double getDouble(String name, double fallback, double min, double max) {
        return values.getDouble(name, fallback, min, max);
    }
}
