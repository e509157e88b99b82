package io.backspool.internal.ingest;

import io.backspool.internal.io.IoCallable;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.remote.BucketPartition;
import io.backspool.internal.remote.OpenBucket;
import io.backspool.model.BackspoolException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a task's thread asks one bucket while it checks its source. After a failure it asks nothing for a while, so that
 * archiving does not wait for one timeout after another.
 */
final class BucketLookups {
    private static final Logger LOG = LoggerFactory.getLogger(BucketLookups.class);
    private static final long PAUSE_MILLIS = 60_000;
    /** A topic's partitions learn its ID together, and each asks about partition 0. */
    private static final long TOPIC_IDS_MILLIS = 2_000;

    private final OpenBucket bucket;
    private final InstantSource clock;
    private final BooleanSupplier away;
    private long pausedUntilMillis = Long.MIN_VALUE;
    private @Nullable TopicIds last;

    private record TopicIds(TopicPartition partition, long millis, Map<Integer, String> byGeneration) {}

    /** Lookups in a bucket, of which the uploads may already know that it is away. */
    BucketLookups(OpenBucket bucket, InstantSource clock, BooleanSupplier away) {
        this.bucket = bucket;
        this.clock = clock;
        this.away = away;
    }

    BucketPartition partition(TopicPartition name) {
        return new BucketPartition(bucket, name);
    }

    /** An answer, unless the bucket is away or damaged. */
    <T> Optional<T> attempt(IoCallable<Optional<T>> lookup) {
        if (clock.millis() < pausedUntilMillis || away.getAsBoolean()) {
            return Optional.empty();
        }
        try {
            return lookup.call();
        } catch (IOException | BackspoolException e) {
            pausedUntilMillis = clock.millis() + PAUSE_MILLIS;
            LOG.warn("The source is checked without what only {} holds: {}", bucket.url(), e.getMessage());
            return Optional.empty();
        }
    }

    /** The topic ID of each of a catalog's generations that has one. */
    Map<Integer, String> topicIds(TopicPartition name) {
        if (last == null || !last.partition.equals(name) || Math.abs(clock.millis() - last.millis) > TOPIC_IDS_MILLIS) {
            Map<Integer, String> ids = new TreeMap<>();
            attempt(() -> Optional.ofNullable(partition(name).read().catalog())).stream()
                    .flatMap(catalog -> catalog.generations().stream())
                    .forEach(generation -> generation.topicId().ifPresent(id -> ids.put(generation.number(), id)));
            last = new TopicIds(name, clock.millis(), ids);
        }
        return last.byGeneration;
    }
}
