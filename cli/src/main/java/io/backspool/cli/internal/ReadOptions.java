package io.backspool.cli.internal;

import io.backspool.Query;
import io.backspool.model.Order;
import picocli.CommandLine.Option;

/** The options that say in which order records are read, and what happens at damage. */
final class ReadOptions {
    @Option(
            names = "--order",
            paramLabel = "ORDER",
            description = "merged (default): each partition in offset order, interleaved by time. time: strictly by"
                    + " timestamp. offset: partition by partition.")
    private Order order = Order.MERGED;

    @Option(names = "--skip-damaged", description = "Go on past damage, report it, and exit with 1.")
    private boolean skipDamaged;

    Query apply(Query query) {
        return (skipDamaged ? query.skipDamaged() : query).order(order);
    }
}
