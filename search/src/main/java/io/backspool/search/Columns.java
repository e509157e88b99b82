package io.backspool.search;

import io.backspool.model.BadInputException;
import io.backspool.search.internal.expression.ColumnList;

/**
 * The columns that an {@link Exporter} writes, each an expression over a record. It collects the exporter's warnings,
 * so parse a new one for each export.
 */
public final class Columns {
    final ColumnList list;

    private Columns(ColumnList list) {
        this.list = list;
    }

    /**
     * Compiles a list such as {@code timestamp, value.amount / 100 as euros}, of expressions like a {@link Filter}'s. A
     * column's name is the word after its {@code as}, or else its text.
     *
     * @throws BadInputException if an expression is not valid, or two columns have one name
     */
    public static Columns parse(String list) {
        return new Columns(new ColumnList(list));
    }

    /** {@code topic, partition, offset, timestamp, key, value, headers}. */
    public static Columns standard() {
        return parse("topic, partition, offset, timestamp, key, value, headers");
    }
}
