package io.backspool.internal.cleaner;

import io.backspool.internal.record.SpanAccumulator;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.SegmentInfo;

/** The read-only view of a segment that is passed to retention policies. */
final class PolicySegment extends SpanAccumulator implements SegmentInfo {
    private final GenerationDirectory directory;
    private final Segment segment;

    PolicySegment(GenerationDirectory directory, Segment segment) {
        super(segment.span());
        this.directory = directory;
        this.segment = segment;
    }

    Segment segment() {
        return segment;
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
