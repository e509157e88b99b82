package io.backspool.internal.cleaner;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@link CleanableLog} of a dry run: finds what a plan would remove, with no lock and no write. */
final class DryRunCleanableLog implements CleanableLog {
    private final GenerationDirectory directory;
    private final CleanerRecordScan scan;
    private final LogSnapshot view;
    private final List<Segment> segments;
    private final Map<String, String> memos;
    private boolean rewrote;

    DryRunCleanableLog(GenerationDirectory directory, SegmentCache cache, long nowMillis) throws IOException {
        this.directory = directory;
        scan = new CleanerRecordScan(directory, cache, () -> false);
        view = scan.view();
        segments = new ArrayList<>(view.segments());
        // A reader gives no append time to what lies past the manifest's end. Recovery will give it the present.
        segments.replaceAll(
                segment -> segment.lastAppendMillis() == 0 ? segment.grownTo(segment.span(), nowMillis) : segment);
        memos = new HashMap<>(view.state().memos());
    }

    @Override
    public GenerationDirectory directory() {
        return directory;
    }

    @Override
    public List<Segment> segments() {
        return List.copyOf(segments);
    }

    @Override
    public Optional<String> memo(String policy) {
        return Optional.ofNullable(memos.get(policy));
    }

    @Override
    public void read(long fromOffset, long toOffset, CleanerRecordScan.Visitor visitor) throws IOException {
        if (!segments.isEmpty()) {
            scan.read(view, Math.max(fromOffset, segments.get(0).baseOffset()), toOffset, visitor);
        }
    }

    @Override
    public void sealActive() {
        segments.replaceAll(Segment::asSealed);
    }

    @Override
    public List<Segment> delete(List<Segment> oldest) {
        segments.subList(0, oldest.size()).clear();
        return oldest;
    }

    @Override
    public long rewrite(List<Segment> chosen, RetentionPolicy.RecordFilter keep) throws IOException {
        long[] dropped = {0};
        for (Segment segment : chosen) {
            read(segment.baseOffset(), segment.lastOffset() + 1, record -> {
                dropped[0] += keep.test(record) ? 0 : 1;
                return true;
            });
        }
        rewrote |= dropped[0] > 0;
        return dropped[0];
    }

    @Override
    public void remember(String policy, String memo) {
        memos.put(policy, memo);
    }

    @Override
    public boolean showsItsChanges() {
        return !rewrote;
    }
}
