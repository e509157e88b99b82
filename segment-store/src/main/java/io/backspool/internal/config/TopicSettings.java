package io.backspool.internal.config;

import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.Compression;
import io.backspool.spi.IndexFormat;
import io.backspool.spi.Provider;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.Settings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The validated configuration of one topic, as its writer and the cleaner use it.
 *
 * @param values all of it, for providers to configure themselves from
 * @param upload null unless the topic has a {@code remote.url}
 */
public record TopicSettings(
        Settings values,
        InstalledProviders providers,
        Compression compression,
        int segmentBytes,
        int segmentIndexBytes,
        String indexFormat,
        List<String> rollPolicies,
        List<String> retentionPolicies,
        long retentionCheckIntervalMillis,
        @Nullable UploadSettings upload) {
    static final int MIN_SEGMENT_BYTES = 1024;

    // Room for one time index entry, and for the final one that is added at roll.
    private static final int MIN_INDEX_BYTES = 24;
    /** A read from a bucket is never smaller, and the indexes of its largest object then take under 100 KiB. */
    private static final int BUCKET_INDEX_INTERVAL_BYTES = 32 << 10;

    /** Reads the settings, and adds to {@code problems} what is wrong. The result is of use only if nothing is. */
    static TopicSettings parse(Map<String, String> text, InstalledProviders providers, Map<String, String> problems) {
        SettingValues checked = new SettingValues(text, problems::putIfAbsent);
        TopicSettings settings = new TopicSettings(
                new SettingValues(text, (name, problem) -> {
                    throw new IllegalArgumentException(problem);
                }),
                providers,
                compression(checked),
                (int) checked.wholeNumber(Setting.SEGMENT_BYTES, MIN_SEGMENT_BYTES, Integer.MAX_VALUE),
                (int) checked.wholeNumber(Setting.SEGMENT_INDEX_BYTES, MIN_INDEX_BYTES, Integer.MAX_VALUE),
                checked.text(Setting.INDEX_FORMAT),
                checked.list(Setting.ROLL_POLICY),
                retentionPolicies(checked),
                checked.wholeNumber(Setting.RETENTION_CHECK_INTERVAL_MS, 1, Long.MAX_VALUE),
                UploadSettings.parse(text, retentionPolicies(checked), problems));
        check(providers.indexFormats(), Setting.INDEX_FORMAT.key(), List.of(settings.indexFormat), checked, problems);
        check(providers.rollPolicies(), Setting.ROLL_POLICY.key(), settings.rollPolicies, checked, problems);
        check(
                providers.retentionPolicies(),
                Setting.RETENTION_POLICY.key(),
                settings.retentionPolicies,
                checked,
                problems);
        return settings;
    }

    private static List<String> retentionPolicies(SettingValues values) {
        List<String> named = values.list(Setting.RETENTION_POLICY);
        String cleanup = Setting.CLEANUP_POLICY.key();
        if (values.get(cleanup).isEmpty()) {
            return named;
        }
        List<String> meant = new ArrayList<>();
        for (String word : values.list(Setting.CLEANUP_POLICY)) {
            switch (word) {
                case "delete" -> meant.addAll(List.of("time", "size"));
                case "compact" -> meant.add(word);
                default -> values.refuse(cleanup, "delete, compact or both");
            }
        }
        if (values.get(Setting.RETENTION_POLICY.key()).isEmpty()) {
            return List.copyOf(meant);
        }
        if (!Set.copyOf(meant).equals(Set.copyOf(named))) {
            values.refuse(cleanup, "left out, or agree with retention.policy=" + String.join(",", named));
        }
        return named;
    }

    private static Compression compression(SettingValues values) {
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
            ProviderCatalog<?> catalog,
            String selector,
            List<String> chosen,
            SettingValues values,
            Map<String, String> problems) {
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

    /** These settings for a log whose records depend on those before them in their segment: none is cut or rewritten. */
    TopicSettings ofWholeSegments() {
        return new TopicSettings(
                values,
                providers,
                compression,
                Integer.MAX_VALUE,
                Integer.MAX_VALUE,
                indexFormat,
                List.of(),
                retentionPolicies.stream()
                        .filter(Set.of("time", "size")::contains)
                        .toList(),
                retentionCheckIntervalMillis,
                null);
    }

    /** These settings with {@code segment.bytes} lowered to a limit, or to its lowest legal value. */
    TopicSettings withSegmentsOfAtMost(long bytes) {
        if (bytes >= segmentBytes || !(values instanceof SettingValues text)) {
            return this;
        }
        int lowered = (int) Math.max(MIN_SEGMENT_BYTES, bytes);
        return new TopicSettings(
                text.with(Setting.SEGMENT_BYTES, lowered),
                providers,
                compression,
                lowered,
                segmentIndexBytes,
                indexFormat,
                rollPolicies,
                retentionPolicies,
                retentionCheckIntervalMillis,
                upload);
    }

    /** These settings for the objects of a bucket, whose indexes are sparser. */
    public TopicSettings forObjects() {
        if (!(values instanceof SettingValues text)
                || text.wholeNumber(Setting.INDEX_INTERVAL_BYTES, 0, Long.MAX_VALUE) >= BUCKET_INDEX_INTERVAL_BYTES) {
            return this;
        }
        return new TopicSettings(
                text.with(Setting.INDEX_INTERVAL_BYTES, BUCKET_INDEX_INTERVAL_BYTES),
                providers,
                compression,
                segmentBytes,
                segmentIndexBytes,
                indexFormat,
                rollPolicies,
                retentionPolicies,
                retentionCheckIntervalMillis,
                upload);
    }

    /** The topic's {@code remote.url}, if it has one. */
    public Optional<String> remoteUrl() {
        return Optional.ofNullable(upload).map(settings -> settings.bucket().url());
    }

    /** Whether {@code index.format} is set, rather than left to its default. */
    public boolean namesIndexFormat() {
        return values.get(Setting.INDEX_FORMAT.key()).isPresent();
    }

    /** These settings with another index format, unless that is not installed or needs settings that these lack. */
    public TopicSettings withIndexFormatIfUsable(String name) {
        try {
            configured(providers.indexFormats().create(name));
        } catch (RuntimeException | LinkageError e) {
            return this;
        }
        return new TopicSettings(
                values,
                providers,
                compression,
                segmentBytes,
                segmentIndexBytes,
                name,
                rollPolicies,
                retentionPolicies,
                retentionCheckIntervalMillis,
                upload);
    }

    /** These settings with the last of some segments' index formats, unless they name one of their own. */
    public TopicSettings withIndexFormatOf(Stream<String> formats) {
        return formats.filter(name -> !name.isEmpty() && !namesIndexFormat())
                .reduce((earlier, later) -> later)
                .map(this::withIndexFormatIfUsable)
                .orElse(this);
    }

    /** Whether {@code compact} is among the retention policies. */
    public boolean compacts() {
        return retentionPolicies.contains("compact");
    }

    /** The size at which a batch closes, before compression. */
    public int batchBytes() {
        return Math.min(BatchEncoder.BATCH_BYTES, segmentBytes);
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

    /** Fresh, configured instances of the retention policies, in the order in which they run. */
    public List<RetentionPolicy> newRetentionPolicies() {
        return retentionPolicies.stream()
                .map(name -> configured(providers.retentionPolicies().create(name)))
                .toList();
    }

    /** The {@link #newRetentionPolicies}, and after them those of {@code local.retention.*}, for what is on disk. */
    public List<RetentionPolicy> newLocalRetentionPolicies() {
        List<RetentionPolicy> policies = new ArrayList<>(newRetentionPolicies());
        if (upload != null && values instanceof SettingValues text) {
            Settings local = text.with(Setting.RETENTION_MS, upload.localRetentionMillis())
                    .with(Setting.RETENTION_BYTES, upload.localRetentionBytes());
            for (String name : List.of("time", "size")) {
                RetentionPolicy policy = providers.retentionPolicies().create(name);
                policy.configure(local);
                policies.add(policy);
            }
        }
        return policies;
    }

    private <P extends Provider> P configured(P provider) {
        provider.configure(values);
        return provider;
    }
}
