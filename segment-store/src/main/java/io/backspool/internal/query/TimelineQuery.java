package io.backspool.internal.query;

import io.backspool.internal.io.SideBySide;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.BadInputException;
import io.backspool.model.Damage;
import io.backspool.model.Order;
import io.backspool.model.Timeline;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Makes a query's timeline, by shortcuts where nothing but times and offsets decides whether a record counts. */
public final class TimelineQuery {
    private final ReplayPlanner stores;
    private final QuerySpec query;
    private final ReadContext context;

    /** The contexts of the generations that are being counted side by side, and the totals of those that are done. */
    private final List<ReadContext> parts = new CopyOnWriteArrayList<>();

    private final List<Damage> partsDamage = new CopyOnWriteArrayList<>();
    private final AtomicLong partsBytes = new AtomicLong();
    private volatile boolean partsExact = true;

    /** A count that is made once. Its warnings go to this listener as well as to the archive's. */
    public TimelineQuery(ReplayPlanner stores, QuerySpec query, Consumer<String> warnings) {
        this.stores = stores;
        this.query = query;
        context = stores.newContext(query, warnings);
    }

    /** Makes {@link #count} throw an {@code IOException}. Any thread may call this. */
    public void stop() {
        context.stop();
        parts.forEach(ReadContext::stop);
    }

    /** How many bytes have been read from logs so far. */
    public long bytesRead() {
        return context.bytesRead()
                + partsBytes.get()
                + parts.stream().mapToLong(ReadContext::bytesRead).sum();
    }

    /** The damage that has been skipped. */
    public List<Damage> damage() {
        return Stream.concat(context.damage().stream(), partsDamage.stream()).toList();
    }

    /** Counts what the query selects into an empty histogram. */
    public Timeline count(TimestampHistogram histogram) throws IOException {
        if (query.isResumable() || query.speed.isPresent()) {
            throw new BadInputException("A timeline cannot follow, keep a pace or use a cursor.");
        }
        boolean limited = query.limit < Long.MAX_VALUE;
        try (context) {
            if (limited || query.lastPerKey || query.filtersRecords()) {
                // Order matters only to a limit, and offset order is the cheapest.
                QuerySpec ordered = limited ? query : query.with(draft -> draft.order = Order.OFFSET);
                histogram.addAll(stores.cursor(ordered, context), query.limit);
            } else if (stores.hasBucket()) {
                countSideBySide(histogram);
            } else {
                for (PartitionCopies generation : stores.checkedGenerations(query, context)) {
                    count(generation, context, histogram);
                }
            }
            return histogram.timeline(query.from, query.to, context.isExact() && partsExact, context.unjudged());
        }
    }

    /** The shortcuts make small requests, each of which depends on the one before. */
    private void countSideBySide(TimestampHistogram histogram) throws IOException {
        try (SideBySide<PartitionCopies> counts = new SideBySide<>()) {
            for (PartitionCopies generation : stores.checkedGenerations(query, context)) {
                counts.add(() -> {
                    countPart(generation, histogram);
                    return generation;
                });
            }
            counts.finish();
        }
    }

    private void countPart(PartitionCopies generation, TimestampHistogram histogram) throws IOException {
        ReadContext own = new ReadContext(stores.cache(), this::warn, query.skipsDamaged);
        parts.add(own);
        try (own) {
            context.checkRunning();
            TimestampHistogram part = histogram.blank();
            count(generation, own, part);
            histogram.merge(part);
            if (!own.isExact()) {
                partsExact = false;
            }
        } finally {
            parts.remove(own);
            partsBytes.addAndGet(own.bytesRead());
            partsDamage.addAll(own.damage());
        }
    }

    private synchronized void warn(String message) {
        context.warn(message);
    }

    private void count(PartitionCopies generation, ReadContext context, TimestampHistogram histogram)
            throws IOException {
        ReadBounds bounds = query.bounds();
        LogSnapshot copy = generation.copies().get(0);
        if (generation.copies().size() == 1) {
            copy.warn(context, bounds);
            new SegmentHistogramScan(context, copy, bounds, histogram, new ExpiryLossCheck(context, generation, query))
                    .count();
        } else {
            histogram.addAll(generation.cursor(context, query, bounds), Long.MAX_VALUE);
        }
    }
}
