package io.backspool.internal.batch;

import io.backspool.spi.BatchInfo;

/** A reusable description of one batch. */
public final class BatchTally extends Tally implements BatchInfo {
    private long position;

    /** An empty batch. */
    public BatchTally() {
        super(Extent.empty(0));
    }

    /** Sets where in its log the batch starts. */
    public BatchTally at(long position) {
        this.position = position;
        return this;
    }

    @Override
    public long position() {
        return position;
    }
}
