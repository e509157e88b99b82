package io.backspool.internal.config;

import io.backspool.model.BadInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The validated configuration of a store's writer, with its per-topic overrides. Immutable. */
public final class StoreSettings {
    private static final long UNLIMITED = -1;

    /** The budget deletes whole segments, so with one it must hold at least this many. */
    private static final int SEGMENTS_PER_BUDGET = 10;

    private final long maxBytes;
    private final TopicSettings defaults;
    private final Map<Pattern, TopicSettings> overrides;
    private final Set<Pattern> namingPolicies;
    private final NavigableMap<String, String> problems = new TreeMap<>();

    private StoreSettings(
            Map<String, String> given, InstalledProviders providers, Set<String> hostNames, boolean embedded) {
        NavigableSet<String> storeNames = providers.settingNames();
        NavigableSet<String> known = new TreeSet<>(storeNames);
        known.addAll(hostNames);
        SettingSuggestions suggestions = new SettingSuggestions(known);
        Map<String, String> text = new HashMap<>();
        TopicOverrides overriding = new TopicOverrides(providers, problems);
        given.forEach((name, value) -> {
            if (storeNames.contains(name)) {
                text.put(name, value);
            } else if (name.startsWith(TopicOverrides.PREFIX)) {
                overriding.add(name, value);
            } else if (!known.contains(name) && (!embedded || suggestions.looksLikeStoreSetting(name))) {
                problems.put(name, suggestions.message(name));
            }
        });
        maxBytes = maxBytes(new SettingValues(text, problems::putIfAbsent));
        long segmentBytes = maxBytes == UNLIMITED ? Long.MAX_VALUE : maxBytes / SEGMENTS_PER_BUDGET;
        defaults = TopicSettings.parse(text, providers, problems).withSegmentsOfAtMost(segmentBytes);
        overrides = overriding.over(text);
        namingPolicies = overriding.namingPolicies();
        overrides.replaceAll((topics, settings) -> settings.withSegmentsOfAtMost(segmentBytes));
        if (problems.isEmpty() && uploads().isEmpty()) {
            refuseBucketSettings(given);
        }
    }

    private void refuseBucketSettings(Map<String, String> given) {
        given.forEach((name, value) -> {
            if (name.matches("(override\\.[^.]+\\.)?local\\.retention\\.(ms|bytes)")
                    && value != null
                    && !value.strip().startsWith("-")) {
                problems.put(
                        name,
                        name
                                + " says what stays on disk of a topic that has a remote.url, and none has. Set remote.url on the connector, or use "
                                + name.replace("local.", "") + ".");
            } else if (name.matches("(override\\.[^.]+\\.)?remote\\.(?!url$|upload\\.).*")
                    && value != null
                    && !value.isBlank()) {
                problems.put(name, name + " is set, but no topic has a remote.url, so nothing would be uploaded.");
            }
        });
    }

    private static long maxBytes(SettingValues values) {
        try {
            long bytes = Long.parseLong(values.text(Setting.STORE_MAX_BYTES));
            if (bytes == UNLIMITED || bytes >= TopicSettings.MIN_SEGMENT_BYTES) {
                return bytes;
            }
        } catch (NumberFormatException e) {
            // It is refused like a number that is out of range.
        }
        values.refuse(
                Setting.STORE_MAX_BYTES.key(),
                "a whole number of bytes, at least " + TopicSettings.MIN_SEGMENT_BYTES + ", or -1 for no limit");
        return UNLIMITED;
    }

    /**
     * Validates settings that are all meant for the store.
     *
     * @throws BadInputException that names every setting that is unknown or wrong
     */
    public static StoreSettings parse(Map<String, String> settings) {
        return parse(settings, InstalledProviders.INSTALLED);
    }

    static StoreSettings parse(Map<String, String> settings, InstalledProviders providers) {
        StoreSettings parsed = new StoreSettings(settings, providers, Set.of(), false).orThrow();
        if (!parsed.uploads().isEmpty()) {
            throw new BadInputException(
                    "remote.url is a setting of the connector. Leave it out here, and upload the store with `backspool sync`.");
        }
        return parsed;
    }

    /**
     * Validates the settings of a one-off upload of all topics to a bucket.
     *
     * @throws BadInputException that names every setting that is unknown or wrong
     */
    public static StoreSettings parseUpload(String url, Map<String, String> settings) {
        for (String name : settings.keySet()) {
            if (name.matches(
                    "(override\\.[^.]+\\.)?(remote\\.(url|upload\\..*)|local\\.retention\\..*|store\\.max\\.bytes)")) {
                throw new BadInputException(name + " is a setting of the connector, and does not apply here.");
            }
        }
        Map<String, String> all = new HashMap<>(settings);
        all.put(Setting.REMOTE_URL.key(), url);
        return new StoreSettings(all, InstalledProviders.INSTALLED, Set.of(), false).orThrow();
    }

    /**
     * Validates the store's settings among those of a host, such as a connector. Other names are ignored, unless they
     * look like a mistake for one of the store's or of {@code hostNames}.
     *
     * @throws BadInputException that names every setting that is wrong
     */
    public static StoreSettings parseAmong(Map<String, String> settings, Set<String> hostNames) {
        return new StoreSettings(settings, InstalledProviders.INSTALLED, hostNames, true).orThrow();
    }

    /** What {@link #parseAmong} would refuse: a message for each setting's name. */
    public static Map<String, String> problemsAmong(Map<String, String> settings, Set<String> hostNames) {
        return new StoreSettings(settings, InstalledProviders.INSTALLED, hostNames, true).problems;
    }

    private StoreSettings orThrow() {
        if (!problems.isEmpty()) {
            throw new BadInputException(String.join("\n", problems.values()));
        }
        return this;
    }

    /** The budget of the whole store, if it has one. */
    public OptionalLong maxBytes() {
        return maxBytes == UNLIMITED ? OptionalLong.empty() : OptionalLong.of(maxBytes);
    }

    /**
     * These settings, for a tool that deletes nothing.
     *
     * @throws BadInputException if they name a budget
     */
    public StoreSettings refusingBudget(String tool) {
        if (maxBytes != UNLIMITED) {
            throw new BadInputException("store.max.bytes does not apply to " + tool
                    + ", which deletes nothing. Leave it out, and then give it to backspool clean.");
        }
        return this;
    }

    /** The general settings and each override's, as far as they have a {@code remote.url}. */
    public List<TopicSettings> uploads() {
        return Stream.concat(Stream.of(defaults), overrides.values().stream())
                .filter(settings -> settings.upload() != null)
                .toList();
    }

    /** The interval of retention checks for topics that have no override. */
    public long retentionCheckIntervalMillis() {
        return defaults.retentionCheckIntervalMillis();
    }

    /** The settings in force for a topic. Of the overrides that match it, the one whose alias sorts first applies. */
    public TopicSettings forTopic(String topic) {
        if (topic.equals(SnapshotTopic.NAME)) {
            return defaults.ofWholeSegments();
        }
        return overrideOf(topic).map(overrides::get).orElse(defaults);
    }

    /** Whether a topic's override names its retention policies. */
    public boolean overridesPolicies(String topic) {
        return overrideOf(topic).filter(namingPolicies::contains).isPresent();
    }

    private Optional<Pattern> overrideOf(String topic) {
        return overrides.keySet().stream()
                .filter(topics -> topics.matcher(topic).matches())
                .findFirst();
    }
}
