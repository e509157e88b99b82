package io.backspool.internal.query;

import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Leaves out, of what a lagging store has gained, the records that an earlier round gave out from another store. */
final class UndeliveredFilter implements FilteringCursor.Filter {
    /**
     * What earlier rounds have had from one store.
     *
     * @param probe absent if the store is no longer being read
     * @param filled what the store has gained below the position
     */
    record Delivered(StorePosition position, @Nullable CrossStoreLookup probe, OffsetSet filled) {}

    private final ReadContext context;
    private final List<Delivered> stores;

    UndeliveredFilter(ReadContext context, List<Delivered> stores) {
        this.context = context;
        this.stores = stores;
    }

    @Override
    public boolean accepts(StoredRecord record) throws IOException {
        long offset = record.offset();
        boolean doubtful = false;
        for (int i = 0; i < stores.size(); i++) {
            StorePosition position = stores.get(i).position();
            CrossStoreLookup probe = stores.get(i).probe();
            if (position.covers(offset) && !stores.get(i).filled().contains(offset)) {
                StoredRecord held = probe == null ? null : probe.at(offset);
                if (probe != null && probe.hasGained(offset)) {
                    continue;
                }
                if (held == null ? position.isDenseAt(offset) : DeduplicatingCursor.repeats(context, held, record)) {
                    return false;
                }
                doubtful |= held == null && (probe == null || probe.mayHaveLost(offset));
            }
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
            if (store.probe() != null) {
                store.probe().close();
            }
        }
    }
}
