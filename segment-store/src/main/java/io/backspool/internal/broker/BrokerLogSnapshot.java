package io.backspool.internal.broker;

import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.DecodingCursor;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.LogSummary;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Isolation;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A broker's partition at one isolation level. Only its ends are known without reading it. */
final class BrokerLogSnapshot extends LogSnapshot {
    final BrokerLog log;
    final LogEndOffset end;
    private final LastStableOffset lastStable;
    private final Isolation isolation;
    private final LongTransactions longTransactions = new LongTransactions();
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

    @Override
    public boolean isBrokers() {
        return true;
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
        return new LogSummary(this, log.bytes(), log.segments(), new LazyCounts());
    }

    /** A broker keeps neither a count of records nor a lowest timestamp, so the first question reads the whole log. */
    private final class LazyCounts implements Supplier<LogSummary.Counts> {
        private LogSummary.@Nullable Counts counts;

        @Override
        public synchronized LogSummary.Counts get() {
            counts = counts == null ? count() : counts;
            return counts;
        }
    }

    private LogSummary.Counts count() {
        long records = 0;
        LongSummaryStatistics times = new LongSummaryStatistics();
        // A cache of its own, because a summary outlives its archive.
        try (SegmentCache cache = new SegmentCache();
                ReadContext context = new ReadContext(cache, summaryWarnings, true);
                RecordCursor cursor = cursor(context, log.using(cache), ReadBounds.ALL)) {
            context.warnOnce(warnings(ReadBounds.ALL));
            for (; cursor.next(); records++) {
                if (cursor.record().timestamp() >= 0) {
                    times.accept(cursor.record().timestamp());
                }
            }
            OptionalLong first = records == 0 ? OptionalLong.empty() : OptionalLong.of(firstOffset());
            return new LogSummary.Counts(first, records, times.getMin(), times.getMax(), context.damage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
                    location(),
                    earliest,
                    firstOffset() - 1));
        }
        if (lastStable.mayHide(bounds)) {
            String why =
                    String.format(Locale.ROOT, "from offset %,d on, where a transaction is still open", endOffset());
            warnings.add(BrokerOmissionReporter.hidden(location(), lastStable.records(), why));
        }
        if (bounds.toOffset() > end.offset()) {
            warnings.addAll(end.warnings());
        }
        return warnings;
    }

    @Override
    public DecodingCursor cursor(ReadContext context, ReadBounds wanted, ConcurrentSegmentChange.Listener changes) {
        return cursor(context, log, wanted);
    }

    private DecodingCursor cursor(ReadContext context, BrokerLog files, ReadBounds wanted) {
        log.reportSwaps(context, end.offset());
        if (wanted.toOffset() > end.offset() && end.offset() < log.checkpoints().highWatermark()) {
            end.warnings().forEach(warning -> context.warnInexact(warning, warning));
        }
        ReadBounds bounds = wanted.withOffsets(
                Math.max(wanted.fromOffset(), firstOffset()), Math.min(wanted.toOffset(), endOffset()));
        return new BrokerCursor(context, files, bounds, isolation, longTransactions);
    }
}
