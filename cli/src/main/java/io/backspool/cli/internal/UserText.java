package io.backspool.cli.internal;

import io.backspool.text.internal.HumanFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Puts names and values that users chose into messages, and into commands that are printed for them to run. */
final class UserText {
    private static final int MAX_NAMED = 10;
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w.,:=/@+-]+");

    private UserText() {}

    /** Such as {@code a, b and 12 more}, each name once. */
    static String some(List<String> names) {
        return some(names, MAX_NAMED);
    }

    static String some(List<String> names, int limit) {
        List<String> distinct = names.stream().distinct().toList();
        return distinct.stream().limit(limit).map(Terminal::printable).collect(Collectors.joining(", "))
                + (distinct.size() > limit ? " and " + HumanFormat.number(distinct.size() - limit) + " more" : "");
    }

    /** One word for a POSIX shell. */
    static String quote(String word) {
        return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
