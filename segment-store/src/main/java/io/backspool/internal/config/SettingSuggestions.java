package io.backspool.internal.config;

import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Words the error for an unknown setting for {@link StoreSettings}, and suggests the name that was probably meant. */
final class SettingSuggestions {
    /** Names, less any "log." in front, that differ from Kafka's topic-level name by more than that prefix. */
    private static final Map<String, String> ALIASES = Map.ofEntries(
            Map.entry("retention.hours", "retention.ms"),
            Map.entry("retention.minutes", "retention.ms"),
            Map.entry("retention.days", "retention.ms"),
            Map.entry("roll.ms", "segment.ms"),
            Map.entry("roll.hours", "segment.ms"),
            Map.entry("roll.jitter.ms", "segment.jitter.ms"),
            Map.entry("roll.jitter.hours", "segment.jitter.ms"),
            Map.entry("segment.size", "segment.bytes"),
            Map.entry("index.size.max.bytes", "segment.index.bytes"),
            Map.entry("compression", "compression.type"),
            Map.entry("compression.codec", "compression.type"),
            Map.entry("cleaner.delete.retention.ms", "delete.retention.ms"),
            Map.entry("cleaner.min.cleanable.ratio", "min.cleanable.dirty.ratio"),
            Map.entry("cleaner.min.compaction.lag.ms", "min.compaction.lag.ms"),
            Map.entry("dir", "store.dir"),
            Map.entry("dirs", "store.dir"));

    /** Names that can only be meant for a log, so that ignoring them would mislead. */
    private static final Pattern ABOUT_A_LOG =
            Pattern.compile("(log|store|segment|index|roll|compression|retention|cleanup|override|remote)\\..*"
                    + "|.*\\.(retention|compaction|cleanable)\\..*");

    private final NavigableSet<String> known;

    SettingSuggestions(NavigableSet<String> known) {
        this.known = known;
    }

    /** Whether an unknown name, among the settings of some other program, looks meant for the store. */
    boolean looksLikeStoreSetting(String name) {
        String normalized = normalized(name);
        return meant(name).isPresent() || (ABOUT_A_LOG.matcher(normalized).matches() && !isNested(normalized));
    }

    private static boolean isNested(String name) {
        return Stream.of("transforms.", "predicates.", "consumer.", "producer.", "admin.", "errors.")
                .anyMatch(name::startsWith);
    }

    /** The error message for an unknown name. */
    String message(String name) {
        String message = name + " is not a setting. ";
        String list = "The settings are " + String.join(", ", known) + ".";
        Optional<String> meant = meant(name);
        if (meant.isEmpty()) {
            return message + list;
        }
        String right = meant.get();
        if (!known.contains(right)) {
            return message + "Its proper spelling is " + right + ", which is not supported here. " + list;
        }
        boolean otherUnit = right.endsWith(".ms") && normalized(name).matches(".*\\.(minutes|hours|days)");
        return message + "Did you mean " + right + (otherUnit ? ", in milliseconds?" : "?");
    }

    private Optional<String> meant(String name) {
        String bare = normalized(name).replaceFirst("^log\\.", "");
        return Optional.ofNullable(ALIASES.get(bare)).or(() -> NameSuggestions.nearest(bare, known));
    }

    private static String normalized(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
    }
}
