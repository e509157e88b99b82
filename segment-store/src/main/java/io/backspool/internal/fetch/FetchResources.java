package io.backspool.internal.fetch;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.query.FilteringCursor;
import io.backspool.internal.query.QuerySpec;
import io.backspool.internal.query.RecordMatcher;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.Compression;
import io.backspool.internal.segment.KnownPositions;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/** The selection, and all else that the partitions of a {@link ServedArchive} share. Thread-safe. */
final class FetchResources implements AutoCloseable {
    /** How long what has been read of the archive's directories counts as recent. */
    static final long REFRESH_NANOS = 20_000_000;

    /** A server may run for months, so the oldest warnings are forgotten. */
    private static final int MAX_WARNINGS = 10_000;

    final ReplayPlanner stores;
    final QuerySpec query;
    final ReadBounds bounds;
    final LongSupplier nanoTime;

    /** How much a fetch or a search for a partition's ends reads without finding a record before it gives up. */
    final long scanBytes;

    /** Held by the one walk that may have huge batches on the heap, as stored or decompressed. */
    final Lock hugeBatches = new ReentrantLock();

    private final KnownPositions positions = new KnownPositions();
    private final Queue<BatchEncoder> encoders = new ConcurrentLinkedQueue<>();
    private final Queue<RecordMatcher> matchers = new ConcurrentLinkedQueue<>();
    private final Set<String> warnedOf = new LinkedHashSet<>();
    private final Set<TopicPartition> tracked = ConcurrentHashMap.newKeySet();
    private volatile long prefetchedNanos = System.nanoTime();

    FetchResources(ReplayPlanner stores, QuerySpec query, LongSupplier nanoTime, long scanBytes) {
        this.stores = stores;
        this.query = query;
        this.nanoTime = nanoTime;
        this.scanBytes = scanBytes;
        bounds = query.bounds();
    }

    /** A request names many partitions, so a look at one has a bucket fetch the changed catalogs of all that are read. */
    void prefetchWith(TopicPartition name) throws IOException {
        if (stores.hasBucket()) {
            tracked.add(name);
            if (System.nanoTime() - prefetchedNanos >= REFRESH_NANOS) {
                stores.prefetch(tracked);
                prefetchedNanos = System.nanoTime();
            }
        }
    }

    ReadContext newContext(ReadContext.LargeBatches largeBatches) {
        return ReadContext.ofShortRead(stores.cache(), this::warn, query.skipsDamaged, positions, largeBatches);
    }

    void warn(String message) {
        warn(message, message);
    }

    /** Warns the archive's user, unless that has been done for the subject. */
    void warn(String subject, String message) {
        synchronized (warnedOf) {
            if (!warnedOf.add(subject)) {
                return;
            }
            if (warnedOf.size() > MAX_WARNINGS) {
                warnedOf.remove(warnedOf.iterator().next());
            }
        }
        stores.warnings().accept(message);
    }

    /** Those of a step's records that the query selects. */
    RecordCursor selected(RecordCursor records) {
        return query.filtersRecords() ? new FilteringCursor(records, new FetchFilter(this)) : records;
    }

    /** There are never more matchers than fetches have run at once. */
    RecordMatcher takeMatcher() {
        RecordMatcher free = matchers.poll();
        return free == null ? new RecordMatcher(query) : free;
    }

    void giveBack(RecordMatcher matcher) {
        matchers.add(matcher);
    }

    /** There are never more encoders than fetches have run at once. */
    BatchEncoder takeEncoder() {
        BatchEncoder free = encoders.poll();
        return free == null ? new BatchEncoder() : free;
    }

    void giveBack(BatchEncoder encoder) {
        // This lets go of the fetch's buffer, and of any that was made for a huge record.
        encoder.start((bytes, batches) -> {}, Compression.NONE, BatchEncoder.BATCH_BYTES, BatchEncoder.NO_CHAIN);
        encoders.add(encoder);
    }

    @Override
    public void close() {
        for (BatchEncoder free = encoders.poll(); free != null; free = encoders.poll()) {
            free.close();
        }
    }
}
