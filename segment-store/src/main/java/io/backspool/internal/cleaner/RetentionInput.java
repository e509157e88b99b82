package io.backspool.internal.cleaner;

import io.backspool.internal.record.SpanAccumulator;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.Segment;
import io.backspool.model.DamageException;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.SegmentInfo;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The read-only view of a partition that is passed to {@code RetentionPolicy.plan}. */
final class RetentionInput implements RetentionPolicy.Partition {
    private final CleanableLog cleanable;
    private final Optional<String> memo;
    private final long nowMillis;
    private final List<SegmentInfo> segments;
    private final int sealedCount;
    private @Nullable Exception scanFailure;

    RetentionInput(CleanableLog cleanable, List<Segment> segments, Optional<String> memo, long nowMillis) {
        this.cleanable = cleanable;
        this.memo = memo;
        this.nowMillis = nowMillis;
        this.segments = segments.stream()
                .<SegmentInfo>map(segment -> new PolicySegment(cleanable.location, segment))
                .toList();
        sealedCount = (int) segments.stream().filter(Segment::sealed).count();
    }

    @Override
    public long nowMillis() {
        return nowMillis;
    }

    @Override
    public List<SegmentInfo> sealed() {
        return segments.subList(0, sealedCount);
    }

    @Override
    public Optional<SegmentInfo> active() {
        return segments.stream().skip(sealedCount).findFirst();
    }

    @Override
    public Optional<String> memo() {
        return memo;
    }

    @Override
    public void scan(long fromOffset, RetentionPolicy.RecordFilter visitor) throws IOException {
        try {
            cleanable.read(Math.max(0, fromOffset), Long.MAX_VALUE, visitor::test);
        } catch (IOException | DamageException e) {
            scanFailure = e;
            throw e;
        }
    }

    /** Throws the store's own failure, if there was one. A plan that was made from half a scan is never carried out. */
    void checkScans() throws IOException {
        if (scanFailure instanceof IOException failure) {
            throw failure;
        }
        if (scanFailure instanceof DamageException damage) {
            throw damage;
        }
    }

    /** The read-only view of one of its segments. */
    static final class PolicySegment extends SpanAccumulator implements SegmentInfo {
        private final LogLocation directory;
        final Segment segment;

        PolicySegment(LogLocation directory, Segment segment) {
            super(segment.span());
            this.directory = directory;
            this.segment = segment;
        }

        @Override
        public String topic() {
            return directory.topic();
        }

        @Override
        public int partition() {
            return directory.partition();
        }

        @Override
        public long firstAppendMillis() {
            return segment.firstAppendMillis();
        }

        @Override
        public long lastAppendMillis() {
            return segment.lastAppendMillis();
        }

        @Override
        public String toString() {
            return directory.log(segment).toString();
        }
    }
}
