package io.backspool.internal.cleaner;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The {@link CleanableLog} of a dry run: finds what a plan would remove, with no lock and no write. */
final class DryRunCleanableLog extends CleanableLog {
    private final CleanerRecordScan scan;
    private final LogSnapshot snapshot;
    private final GenerationDirectory directory;
    private final Set<Long> rewritten = new HashSet<>();

    DryRunCleanableLog(CleanerRecordScan scan, GenerationDirectory directory, LogSnapshot snapshot, long nowMillis) {
        super(directory, asRecovered(snapshot.state(), nowMillis));
        this.scan = scan;
        this.directory = directory;
        this.snapshot = snapshot;
    }

    /** A reader gives no append time to what lies past the manifest's end. Recovery will give it the present. */
    private static ManifestState asRecovered(ManifestState state, long nowMillis) {
        return state.withSegments(state.segments().stream()
                .map(segment -> segment.lastAppendMillis() == 0 ? segment.grownTo(segment.span(), nowMillis) : segment)
                .toList());
    }

    @Override
    long deletableBelow() throws IOException {
        return UploadState.deletableBelow(directory, bucket());
    }

    @Override
    void read(long fromOffset, long toOffset, CleanerRecordScan.Visitor visitor) throws IOException {
        List<Segment> segments = state().segments();
        if (!segments.isEmpty()) {
            scan.read(snapshot, Math.max(fromOffset, segments.get(0).baseOffset()), toOffset, visitor);
        }
    }

    @Override
    long rewrite(List<Segment> chosen, RetentionPolicy.RecordFilter keep) throws IOException {
        long[] dropped = {0};
        for (Segment segment : chosen) {
            read(segment.baseOffset(), segment.lastOffset() + 1, record -> {
                if (!keep.test(record)) {
                    dropped[0]++;
                    rewritten.add(segment.id());
                }
                return true;
            });
        }
        return dropped[0];
    }

    @Override
    boolean showsItsChanges() {
        return rewritten.isEmpty();
    }

    /** The state with only the segments that would be neither deleted nor rewritten. */
    ManifestState untouched() throws IOException {
        return state().withSegments(state().segments().stream()
                .filter(segment -> !rewritten.contains(segment.id()))
                .toList());
    }
}
