package io.backspool.clusterstate.internal;

import java.util.Collection;
import java.util.stream.Collectors;

/** Names topics, partitions or groups in a message, which stays short however many there are. */
public final class Names {
    private static final int MAX_LISTED = 5;

    private Names() {}

    /** Such as "the topic a", or "the topics a, b, c, d, e and 2 more". */
    public static String some(String noun, Collection<?> names) {
        return "the " + noun + (names.size() == 1 ? " " : "s ")
                + names.stream().map(String::valueOf).sorted().limit(MAX_LISTED).collect(Collectors.joining(", "))
                + (names.size() > MAX_LISTED ? " and " + (names.size() - MAX_LISTED) + " more" : "");
    }
}
