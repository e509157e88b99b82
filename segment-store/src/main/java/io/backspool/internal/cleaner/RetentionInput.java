package io.backspool.internal.cleaner;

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
    private final CleanableLog target;
    private final String policy;
    private final long nowMillis;
    private final List<SegmentInfo> segments;
    private final int sealedCount;
    private @Nullable Exception scanFailure;

    RetentionInput(CleanableLog target, String policy, List<Segment> segments, long nowMillis) {
        this.target = target;
        this.policy = policy;
        this.nowMillis = nowMillis;
        this.segments = segments.stream()
                .<SegmentInfo>map(segment -> new PolicySegment(target.directory(), segment))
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
        return target.memo(policy);
    }

    @Override
    public void scan(long fromOffset, RetentionPolicy.RecordFilter visitor) throws IOException {
        try {
            target.read(Math.max(0, fromOffset), Long.MAX_VALUE, visitor::test);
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
}
