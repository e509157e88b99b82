package io.backspool.search;

import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.BadInputException;
import io.backspool.search.internal.expression.Condition;
import java.util.List;

/**
 * A CEL expression that selects records by their decoded content. Thread-safe. It collects {@link #warnings} about
 * the records that it tests, so parse a new one for each search.
 *
 * <pre>{@code
 * Filter large = Filter.parse("value.amount > 1000");
 * try (Replay replay = archive.replay(large.applyTo(Query.topics("payments"), Decoder.of(archive)))) {
 *   replay.forEach(System.out::println);
 * }
 * }</pre>
 */
public final class Filter {
    private final String text;
    private final Condition condition;

    private Filter(String text) {
        this.text = text;
        condition = new Condition(text);
    }

    /**
     * Compiles an expression over {@code key}, {@code value}, {@code headers}, {@code topic}, {@code partition}, {@code
     * generation}, {@code offset} and {@code timestamp}. It reads nothing.
     *
     * @throws BadInputException with the position, if the expression is not valid
     */
    public static Filter parse(String expression) {
        return new Filter(expression);
    }

    /**
     * The query with only those of its records that match, for a replay, a timeline or a restore. A record whose answer
     * depends on what cannot be decoded or computed is left out as {@linkplain Replay#unjudged unjudged}.
     */
    public Query applyTo(Query query, Decoder decoder) {
        return query.filter("where " + text.strip() + decoder.formats.id(), () -> condition.predicate(decoder.formats));
    }

    /** Whether it has met a record that it could not judge. A replay counts those that are part of its answer. */
    public boolean hasMetUnjudged() {
        return condition.hasMetUnjudged();
    }

    /** What looks mistaken, going by the records so far, such as a field that none had. Ask at the end. */
    public List<String> warnings() {
        return condition.warnings();
    }
}
