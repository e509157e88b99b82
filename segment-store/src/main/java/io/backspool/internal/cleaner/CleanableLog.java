package io.backspool.internal.cleaner;

import io.backspool.internal.log.BucketMemo;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The log that {@link RetentionEnforcer} applies retention plans to. Only a {@link WritableLog} can change the
 * manifest. The others keep their changes in a copy of its state, which is what the next pass is shown.
 */
abstract sealed class CleanableLog permits CatalogLog, WritableLog, DryRunCleanableLog, UnrecoveredLog {
    final LogLocation location;
    private ManifestState state;

    CleanableLog(LogLocation location, ManifestState state) {
        this.location = location;
        this.state = state;
    }

    ManifestState state() throws IOException {
        return state;
    }

    /** The bucket that must have the records before they are deleted here, if there is one. */
    Optional<String> bucket() throws IOException {
        return BucketMemo.guardedBy(state());
    }

    /** The offset below which records may be deleted. */
    abstract long deletableBelow() throws IOException;

    /** Shows the visitor the records of a range of offsets, until it returns false. */
    abstract void read(long fromOffset, long toOffset, CleanerRecordScan.Visitor visitor) throws IOException;

    /** Rewrites segments, which are in order, and returns how many records went. */
    abstract long rewrite(List<Segment> segments, RetentionPolicy.RecordFilter keep) throws IOException;

    /** Deletes segments, and returns those that went. */
    List<Segment> delete(List<Segment> oldest) throws IOException {
        state = state.withSegments(state.segments().stream().skip(oldest.size()).toList());
        return oldest;
    }

    void sealActive() throws IOException {
        state = state.withSegments(
                state.segments().stream().map(Segment::asSealed).toList());
    }

    /** A memo that is only in the copy is lost, as it is in a crash just after a deletion. */
    void saveMemo(String policy, String memo) throws IOException {
        state = state.withMemo(policy, memo);
    }

    /** Whether a further pass would see what the last one did. */
    boolean showsItsChanges() {
        return true;
    }
}
