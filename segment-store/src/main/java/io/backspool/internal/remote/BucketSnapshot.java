package io.backspool.internal.remote;

import io.backspool.internal.io.IoCallable;
import io.backspool.internal.log.ArchivingHistory;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentSource;
import java.util.List;

/** One generation as a version of its catalog describes it. */
final class BucketSnapshot extends LogSnapshot {
    private final BucketLog log;
    private final List<String> warnings;

    BucketSnapshot(BucketLog log, ManifestState state, List<String> warnings, IoCallable<LogSnapshot> latest) {
        super(log, state, List.of(), latest);
        this.log = log;
        this.warnings = warnings;
    }

    @Override
    public SegmentSource sourceFor(ReadContext context, ReadBounds bounds) {
        return FetchAhead.start(log, this, context, bounds);
    }

    @Override
    public List<String> warnings(ReadBounds bounds) {
        return warnings;
    }

    @Override
    protected boolean warnsOfMissingRecords() {
        return true;
    }

    /** What has expired here, or lies before the topic's first record, is missing from no answer. */
    @Override
    public OffsetSet heldOffsets() {
        return new OffsetSet()
                .add(
                        isDeleted() || log.expiredBelow() > 0 || firstOffset() == ArchivingHistory.startOffset(state())
                                ? 0
                                : firstOffset(),
                        endOffset());
    }
}
