package io.backspool.internal.query;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Leaves out, of what a lagging store has gained, the records that an earlier round gave out from another store. */
final class UndeliveredFilter implements FilteringCursor.Filter {
    private enum Verdict {
        NEW,
        DOUBTFUL,
        DELIVERED
    }

    /** What earlier rounds have had from one store. */
    static final class Delivered {
        private final StorePosition position;
        private final @Nullable CrossStoreLookup probe;
        private final boolean vouchesForHoles;
        private final OffsetSet gaps;
        private final OffsetSet filled;

        /** Takes the store's copy, unless it is no longer being read, and the bounds in which to look up its records. */
        Delivered(StorePosition position, @Nullable LogSnapshot copy, ReadContext context, ReadBounds bounds) {
            this.position = position;
            probe = copy == null ? null : new CrossStoreLookup(copy, context, bounds);
            vouchesForHoles = copy != null && copy.vouchesForHoles();
            gaps = copy != null && vouchesForHoles ? copy.gapOffsets() : new OffsetSet();
            filled = copy == null ? new OffsetSet() : position.filledIn(copy);
        }

        private Verdict of(StoredRecord record, ReadContext context) throws IOException {
            long offset = record.offset();
            if (!position.covers(offset) || filled.contains(offset)) {
                return Verdict.NEW;
            }
            StoredRecord held = probe == null ? null : probe.at(offset);
            if (held != null) {
                return DeduplicatingCursor.repeats(context, held, record) ? Verdict.DELIVERED : Verdict.NEW;
            }
            boolean lost = probe == null || probe.mayHaveLost(offset);
            if (!position.isGaplessAt(offset)) {
                return lost ? Verdict.DOUBTFUL : Verdict.NEW;
            }
            if (gaps.contains(offset)) {
                // Either a check has since found the hole to be a gap, or damage has taken the record.
                return Verdict.DOUBTFUL;
            }
            return vouchesForHoles && !lost ? Verdict.NEW : Verdict.DELIVERED;
        }
    }

    private final ReadContext context;
    private final List<Delivered> stores;

    UndeliveredFilter(ReadContext context, List<Delivered> stores) {
        this.context = context;
        this.stores = stores;
    }

    @Override
    public boolean accepts(StoredRecord record) throws IOException {
        boolean doubtful = false;
        for (int i = 0; i < stores.size(); i++) {
            Verdict verdict = stores.get(i).of(record, context);
            if (verdict == Verdict.DELIVERED) {
                return false;
            }
            doubtful |= verdict == Verdict.DOUBTFUL;
        }
        if (doubtful) {
            warnOfRepeats(record);
        }
        return true;
    }

    private void warnOfRepeats(StoredRecord record) {
        context.warnInexact(
                "repeats in " + record.location().path(),
                String.format(
                        Locale.ROOT,
                        "%s: records in %s from offset %,d on may repeat some that came earlier from another store,"
                                + " which has been cleaned since or is no longer named.",
                        record.location(),
                        record.location().store(),
                        record.offset()));
    }

    @Override
    public void release() {
        for (Delivered store : stores) {
            if (store.probe != null) {
                store.probe.close();
            }
        }
    }
}
