package io.backspool.internal.config;

import io.backspool.model.BadInputException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The validated configuration of a store's writer, with its per-topic overrides. Immutable. */
public final class StoreSettings {
    private final TopicSettings defaults;
    private final Map<Pattern, TopicSettings> overrides;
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
        defaults = TopicSettings.parse(text, providers, problems);
        overrides = overriding.over(text);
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
        return new StoreSettings(settings, providers, Set.of(), false).orThrow();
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

    /** The settings in force for a topic. Of the overrides that match it, the one whose alias sorts first applies. */
    public TopicSettings forTopic(String topic) {
        if (topic.equals(SnapshotTopic.NAME)) {
            return defaults.ofWholeSegments();
        }
        return overrides.entrySet().stream()
                .filter(override -> override.getKey().matcher(topic).matches())
                .findFirst()
                .map(Map.Entry::getValue)
                .orElse(defaults);
    }
}
