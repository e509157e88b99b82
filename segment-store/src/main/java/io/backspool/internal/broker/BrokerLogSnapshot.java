package io.backspool.internal.broker;

import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Isolation;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** A broker's partition at one isolation level. Only its ends are known without reading it. */
final class BrokerLogSnapshot extends LogSnapshot {
    final BrokerLog log;
    final LogEndOffset end;
    private final LastStableOffset lastStable;
    private final Isolation isolation;
    private final Consumer<String> summaryWarnings;

    BrokerLogSnapshot(
            BrokerLog log,
            LogEndOffset end,
            LastStableOffset lastStable,
            Isolation isolation,
            Consumer<String> summaryWarnings) {
        super(log);
        this.log = log;
        this.end = end;
        this.lastStable = lastStable;
        this.isolation = isolation;
        this.summaryWarnings = summaryWarnings;
    }

    /** This snapshot, with its files kept open in another cache. */
    BrokerLogSnapshot using(SegmentCache cache) {
        return new BrokerLogSnapshot(log.using(cache), end, lastStable, isolation, summaryWarnings);
    }

    @Override
    public long firstOffset() {
        return log.startOffset();
    }

    @Override
    public long endOffset() {
        return lastStable.firstOffset();
    }

    @Override
    public PartitionSummary summary() throws IOException {
        return new BrokerPartitionSummary(this, summaryWarnings);
    }

    @Override
    public List<String> warnings(ReadBounds bounds) {
        List<String> warnings = new ArrayList<>();
        long earliest = log.earliestOffset().orElse(firstOffset());
        if (Math.max(earliest, bounds.fromOffset()) < Math.min(firstOffset(), bounds.toOffset())) {
            warnings.add(String.format(
                    Locale.ROOT,
                    "%s has no log for offsets %,d to %,d, which the broker had not deleted. They are in tiered storage,"
                            + " or were not copied, and are left out.",
                    directory(),
                    earliest,
                    firstOffset() - 1));
        }
        if (lastStable.mayHide(bounds)) {
            String why =
                    String.format(Locale.ROOT, "from offset %,d on, where a transaction is still open", endOffset());
            warnings.add(BrokerOmissionReporter.hidden(directory(), lastStable.records(), why));
        }
        if (bounds.toOffset() > end.offset()) {
            warnings.addAll(end.warnings());
        }
        return warnings;
    }

    @Override
    public RecordCursor cursor(ReadContext context, ReadBounds wanted, ConcurrentSegmentChange.Listener changes) {
        log.reportSwaps(context, end.offset());
        if (wanted.toOffset() > end.offset() && end.offset() < log.checkpoints().highWatermark()) {
            end.warnings().forEach(warning -> context.warnInexact(warning, warning));
        }
        ReadBounds bounds = new ReadBounds(
                Math.max(wanted.fromOffset(), firstOffset()),
                Math.min(wanted.toOffset(), endOffset()),
                wanted.minTimestamp(),
                wanted.maxTimestamp());
        return new BrokerCursor(context, log, bounds, isolation);
    }
}
