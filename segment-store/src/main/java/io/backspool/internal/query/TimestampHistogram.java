package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.model.BadInputException;
import io.backspool.model.Timeline;
import io.backspool.model.Timeline.Interval;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts timestamps in buckets. Unless their length is fixed, it starts at a millisecond and grows whenever too many
 * buckets are in use. Each length divides the next, so growing only merges buckets, and one pass is enough.
 */
public final class TimestampHistogram {
    /** The most intervals of a timeline that picks its own bucket, and the longest silence that is spelled out. */
    private static final int ROWS = 48;

    private static final int MAX_FIXED_BUCKETS = 10_000;
    private static final Duration LONGEST_BUCKET = Duration.ofDays(365_000);
    private static final long FIRST_MONDAY = Duration.ofDays(4).toMillis();
    private static final List<Long> ROUND_LENGTHS = Stream.of(
                    "PT0.005S",
                    "PT0.01S",
                    "PT0.05S",
                    "PT0.1S",
                    "PT0.5S",
                    "PT1S",
                    "PT5S",
                    "PT10S",
                    "PT30S",
                    "PT1M",
                    "PT5M",
                    "PT10M",
                    "PT30M",
                    "PT1H",
                    "PT3H",
                    "PT6H",
                    "PT12H",
                    "P1D",
                    "P7D",
                    "P28D",
                    "P364D")
            .map(text -> Duration.parse(text).toMillis())
            .toList();

    private record Result(Duration bucket, List<Interval> intervals, long untimed, boolean isExact, long unjudged)
            implements Timeline {}

    private final long origin;
    private final boolean fixed;
    private long length;
    private NavigableMap<Long, long[]> counts = new TreeMap<>();
    private long untimed;

    // Neighbouring records mostly share a bucket.
    private long recentBucket;
    private long @Nullable [] recentCount;

    private TimestampHistogram(ZoneOffset offset, long length, boolean fixed) {
        this(FIRST_MONDAY - 1000L * offset.getTotalSeconds(), length, fixed);
    }

    private TimestampHistogram(long origin, long length, boolean fixed) {
        this.origin = origin;
        this.length = length;
        this.fixed = fixed;
    }

    /** A histogram that picks a round length for its buckets. */
    public static TimestampHistogram fitting(ZoneOffset offset) {
        return new TimestampHistogram(offset, 1, false);
    }

    /** A histogram with buckets of this length. */
    public static TimestampHistogram of(ZoneOffset offset, Duration bucket) {
        if (bucket.compareTo(Duration.ofMillis(1)) < 0
                || bucket.compareTo(LONGEST_BUCKET) > 0
                || bucket.toNanosPart() % 1_000_000 != 0) {
            throw new BadInputException("A bucket must be a whole number of milliseconds, from 1 ms to 1,000 years.");
        }
        return new TimestampHistogram(offset, bucket.toMillis(), true);
    }

    /** Whether two timestamps are in one bucket. If they are, they stay so. */
    boolean joins(long one, long other) {
        return bucketOf(one) == bucketOf(other);
    }

    /** An empty histogram with these buckets, for another thread to fill and then {@link #merge}. */
    synchronized TimestampHistogram blank() {
        return new TimestampHistogram(origin, length, fixed);
    }

    /** Adds what was counted in a {@link #blank} of this histogram. */
    synchronized void merge(TimestampHistogram part) {
        while (length < part.length) {
            grow();
        }
        untimed += part.untimed;
        part.counts.forEach(
                (bucket, count) -> add(Math.max(0, part.start(bucket).toEpochMilli()), count[0]));
    }

    /** Counts a cursor's records, up to a limit, and closes it. */
    void addAll(RecordCursor records, long limit) throws IOException {
        try (records) {
            for (long count = 0; count < limit && records.next(); count++) {
                add(records.record().timestamp(), 1);
            }
        }
    }

    /** Counts records that have this timestamp, or one in the same bucket. */
    public void add(long timestamp, long records) {
        if (timestamp < 0) {
            untimed += records;
        } else if (recentCount != null && bucketOf(timestamp) == recentBucket) {
            recentCount[0] += records;
        } else if (records > 0) {
            recentBucket = bucketOf(timestamp);
            recentCount = counts.computeIfAbsent(recentBucket, bucket -> new long[1]);
            recentCount[0] += records;
            if (fixed && counts.size() > MAX_FIXED_BUCKETS) {
                throw new BadInputException(
                        "The records fill more than 10,000 buckets. Choose a longer bucket or a shorter window.");
            }
            while (!fixed && counts.size() > ROWS) {
                grow();
            }
        }
    }

    private long bucketOf(long timestamp) {
        return Math.floorDiv(timestamp - origin, length);
    }

    private void grow() {
        long longer = ROUND_LENGTHS.stream()
                .filter(round -> round > length)
                .findFirst()
                .orElse(10 * length);
        long factor = longer / length;
        NavigableMap<Long, long[]> merged = new TreeMap<>();
        counts.forEach((bucket, count) ->
                merged.computeIfAbsent(Math.floorDiv(bucket, factor), key -> new long[1])[0] += count[0]);
        counts = merged;
        length = longer;
        recentCount = null;
    }

    /** The counts, laid out over the window of the query that they are from. */
    public Timeline timeline(@Nullable Instant windowStart, @Nullable Instant windowEnd, boolean exact, long unjudged) {
        List<Interval> intervals = intervals(windowStart, windowEnd);
        while (!fixed && (intervals.size() > ROWS || isMostlySilence())) {
            grow();
            intervals = intervals(windowStart, windowEnd);
        }
        return new Result(Duration.ofMillis(length), List.copyOf(intervals), untimed, exact, unjudged);
    }

    /** A few long silences set stray records apart. Many mean that the buckets are too short for sparse records. */
    private boolean isMostlySilence() {
        long silences = counts.keySet().stream()
                .filter(bucket -> bucket - Objects.requireNonNullElse(counts.lowerKey(bucket), bucket) > ROWS + 1)
                .count();
        return silences > counts.size() / 3;
    }

    private List<Interval> intervals(@Nullable Instant windowStart, @Nullable Instant windowEnd) {
        if (counts.isEmpty()) {
            return List.of();
        }
        Instant from = windowStart == null ? start(counts.firstKey()) : clamp(windowStart);
        Instant to = windowEnd == null ? start(counts.lastKey() + 1) : clamp(windowEnd);
        List<Interval> whole = new ArrayList<>();
        long next = windowStart == null ? counts.firstKey() : bucketOf(from.toEpochMilli());
        for (Map.Entry<Long, long[]> bucket : counts.entrySet()) {
            addSilence(whole, next, bucket.getKey());
            next = bucket.getKey() + 1;
            whole.add(new Count(start(next - 1), start(next), bucket.getValue()[0]));
        }
        if (windowEnd != null) {
            addSilence(whole, next, bucketOf(to.minusNanos(1).toEpochMilli()) + 1);
        }
        return whole.stream()
                .<Interval>map(each -> new Count(
                        each.start().isBefore(from) ? from : each.start(),
                        each.end().isAfter(to) ? to : each.end(),
                        each.records()))
                .toList();
    }

    private void addSilence(List<Interval> intervals, long first, long end) {
        if (end - first > ROWS) {
            intervals.add(new Count(start(first), start(end), 0));
        } else {
            LongStream.range(first, end)
                    .forEach(bucket -> intervals.add(new Count(start(bucket), start(bucket + 1), 0)));
        }
    }

    private Instant start(long bucket) {
        return Instant.ofEpochMilli(origin).plus(Duration.ofMillis(length).multipliedBy(bucket));
    }

    /** The nearest time that a record can have. */
    private static Instant clamp(Instant time) {
        Instant last = Instant.ofEpochMilli(Long.MAX_VALUE);
        return time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time.isAfter(last) ? last : time;
    }

    private record Count(Instant start, Instant end, long records) implements Interval {}
}
