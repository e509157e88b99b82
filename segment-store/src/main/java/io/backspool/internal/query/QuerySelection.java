package io.backspool.internal.query;

import io.backspool.internal.config.NameSuggestions;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.model.BadInputException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a query selects: which partitions, and which of their records. */
final class QuerySelection {
    private static final int MAX_LISTED = 50;

    private QuerySelection() {}

    /**
     * The partitions that the query names, out of those that there are.
     *
     * @throws BadInputException if it is {@code strict} and names one that is not there
     */
    static List<TopicPartition> partitions(Criteria query, Collection<TopicPartition> held, boolean strict) {
        Set<Integer> numbers = query.selectedPartitions();
        List<TopicPartition> ofTopics =
                held.stream().filter(name -> query.selects(name.topic())).toList();
        if (strict) {
            refuseUnknown("topic", query.selectedTopics(), held, TopicPartition::topic);
            // A pattern may be meant for topics that are yet to come.
            if (!query.follows()) {
                query.include().ifPresent(pattern -> refuseUnmatched(pattern, held));
            }
            refuseUnknown("partition", numbers, ofTopics, TopicPartition::partition);
        }
        return ofTopics.stream()
                .filter(name -> numbers.isEmpty() || numbers.contains(name.partition()))
                .toList();
    }

    /** Throws a {@link BadInputException} that lists what there is, if something else is wanted. */
    static <H, T extends Comparable<T>> void refuseUnknown(
            String what, Set<T> wanted, Collection<H> held, Function<H, T> name) {
        if (wanted.isEmpty()) {
            return;
        }
        SortedSet<T> known = held.stream().map(name).collect(Collectors.toCollection(TreeSet::new));
        for (T one : new TreeSet<>(wanted)) {
            if (!known.contains(one)) {
                String meant = one instanceof String typed
                        ? NameSuggestions.suggestion(
                                typed, known.stream().map(String::valueOf).toList())
                        : "";
                throw new BadInputException("There is no " + what + " "
                        + (one instanceof String ? "'" + one + "'" : one) + ". " + meant + listing(what, known));
            }
        }
    }

    private static void refuseUnmatched(Pattern pattern, Collection<TopicPartition> held) {
        SortedSet<String> known =
                held.stream().map(TopicPartition::topic).collect(Collectors.toCollection(TreeSet::new));
        if (known.stream().noneMatch(pattern.asMatchPredicate())) {
            throw new BadInputException(
                    "No topic matches '" + pattern + "' with its whole name. " + listing("topic", known));
        }
    }

    private static String listing(String what, SortedSet<?> known) {
        if (known.isEmpty()) {
            return "The archive holds none.";
        }
        String listed = known.stream().limit(MAX_LISTED).map(String::valueOf).collect(Collectors.joining(", "));
        String more = known.size() > MAX_LISTED ? " and " + (known.size() - MAX_LISTED) + " more" : "";
        return "Known " + what + "s: " + listed + more + ".";
    }

    static ReadBounds bounds(Criteria query) {
        if (query.from().isEmpty() && query.to().isEmpty()) {
            return ReadBounds.offsets(query.fromOffset(), query.toOffset());
        }
        long min = query.from().map(QuerySelection::ceilingMillis).orElse(0L);
        long max = query.to()
                .map(QuerySelection::ceilingMillis)
                .map(end -> end == Long.MAX_VALUE ? end : end - 1)
                .orElse(Long.MAX_VALUE);
        return new ReadBounds(query.fromOffset(), query.toOffset(), min, max);
    }

    /** The first timestamp that is not before an instant, kept within the range of timestamps. */
    static long ceilingMillis(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            return 0;
        }
        return time.isBefore(Instant.ofEpochMilli(Long.MAX_VALUE))
                ? time.plusNanos(999_999).toEpochMilli()
                : Long.MAX_VALUE;
    }
}
