package io.backspool.clusterstate.internal;

import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The groups and topics that {@link GroupHistory} is asked about. With no names and no pattern it takes every group.
 *
 * @param pattern takes the groups whose whole name matches, besides those that are named
 */
public record GroupFilter(Set<String> groups, @Nullable Pattern pattern, Predicate<String> topics) {
    /** Every group in every topic. */
    public static final GroupFilter ALL = new GroupFilter(Set.of(), null, topic -> true);

    boolean takes(String group, String topic) {
        boolean takesGroup = groups.contains(group)
                || (pattern == null ? groups.isEmpty() : pattern.matcher(group).matches());
        return takesGroup && topics.test(topic);
    }
}
