package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Merges, by offset, what several stores hold of one partition. Equal records come once, and different ones both. */
public final class DeduplicatingCursor implements RecordCursor {
    private final ReadContext context;
    private final List<RecordCursor> live;

    /** The cursors whose record has been returned, in their own name or in that of an equal one. */
    private final List<RecordCursor> spent;

    /** Of equal records, it returns the one from the earliest cursor in the list. */
    public DeduplicatingCursor(ReadContext context, List<RecordCursor> cursors) {
        this.context = context;
        live = new ArrayList<>(cursors);
        spent = new ArrayList<>(cursors);
    }

    static RecordCursor of(ReadContext context, List<RecordCursor> cursors) {
        return cursors.size() == 1 ? cursors.get(0) : new DeduplicatingCursor(context, cursors);
    }

    @Override
    public boolean next() throws IOException {
        for (int i = 0; i < spent.size(); i++) {
            if (!spent.get(i).next()) {
                live.remove(spent.get(i));
            }
        }
        spent.clear();
        if (live.isEmpty()) {
            return false;
        }
        int lowest = 0;
        for (int i = 1; i < live.size(); i++) {
            if (live.get(i).record().offset() < live.get(lowest).record().offset()) {
                lowest = i;
            }
        }
        spent.add(live.get(lowest));
        for (int i = lowest + 1; i < live.size(); i++) {
            if (repeats(context, record(), live.get(i).record())) {
                spent.add(live.get(i));
            }
        }
        return true;
    }

    @Override
    public long floor() throws IOException {
        long floor = Long.MAX_VALUE;
        for (RecordCursor cursor : live) {
            floor = Math.min(floor, cursor.floor());
        }
        return floor;
    }

    @Override
    public boolean park() {
        List<RecordCursor> parked = new ArrayList<>(0);
        for (int i = 0; i < live.size(); i++) {
            if (live.get(i).park()) {
                parked.add(live.get(i));
            }
        }
        if (parked.isEmpty()) {
            return false;
        }
        // Only these move at the next call, and to where they were, so the same choice is made again.
        spent.clear();
        spent.addAll(parked);
        return true;
    }

    /** The stores that have another record at the current one's offset, which is yet to come. */
    public List<LogLocation> differing() {
        List<LogLocation> stores = List.of();
        for (int i = 0; i < live.size(); i++) {
            StoredRecord other = live.get(i).record();
            if (other.offset() == record().offset() && !spent.contains(live.get(i))) {
                stores = stores.isEmpty() ? new ArrayList<>() : stores;
                stores.add(other.location());
            }
        }
        return stores;
    }

    /** Whether two stores' records are the same one. It warns of different ones at one offset. */
    static boolean repeats(ReadContext context, StoredRecord one, StoredRecord other) {
        if (one.offset() != other.offset()) {
            return false;
        }
        if (one.fingerprint().equals(other.fingerprint())) {
            return true;
        }
        context.warnOnce(
                "conflict in " + one.location(),
                String.format(
                        Locale.ROOT,
                        "%s and %s hold different records of %s, first at offset %,d. Both are replayed.",
                        one.location().store(),
                        other.location().store(),
                        one.location(),
                        one.offset()));
        return false;
    }

    @Override
    public StoredRecord record() {
        return spent.get(0).record();
    }

    @Override
    public void close() {
        live.forEach(RecordCursor::close);
        live.clear();
        spent.clear();
    }
}
