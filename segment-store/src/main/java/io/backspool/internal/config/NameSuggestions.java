package io.backspool.internal.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the closest known name to a mistyped setting, topic or option, for error messages. */
public final class NameSuggestions {
    private static final int MAX_EDITS = 2;
    private static final int MIN_PREFIX = 4;

    private NameSuggestions() {}

    /** The question "Did you mean 'x'?" and a space, or nothing if no known name is near this one or begins with it. */
    public static String suggestion(String name, Collection<String> known) {
        return nearest(name, known)
                .or(() -> known.stream()
                        .filter(candidate -> name.length() >= MIN_PREFIX && candidate.startsWith(name))
                        .findFirst())
                .map(meant -> "Did you mean '" + meant + "'? ")
                .orElse("");
    }

    /** The known name that is at most two edits away, whatever the case, and shares at least half of this one. */
    public static Optional<String> nearest(String name, Collection<String> known) {
        int allowed = Math.min(MAX_EDITS, name.replace("-", "").length() / 2);
        return known.stream()
                .filter(candidate -> edits(name, candidate) <= allowed)
                .min(Comparator.comparingInt(candidate -> edits(name, candidate)));
    }

    /** The Levenshtein distance. */
    private static int edits(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.regionMatches(true, i - 1, b, j - 1, 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
