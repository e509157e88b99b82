package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;

/** Brings records that come partition by partition into time order, or into merged order. */
final class ResortingCursor extends SortingCursor {
    private final boolean merged;

    ResortingCursor(ReadContext context, RecordCursor input, boolean merged, long memoryBytes) {
        super(context, input, memoryBytes);
        this.merged = merged;
    }

    /**
     * Always taking the partition whose next record is earliest is the same as sorting by each one's running maximum.
     */
    @Override
    void fill(RecordCursor input, RecordCopier copier, ExternalSorter output) throws IOException {
        LogLocation previous = null;
        long time = 0;
        for (long sequence = 0; input.next(); sequence++) {
            StoredRecord record = input.record();
            boolean carriesOn = merged && previous != null && previous.isOfSamePartition(record.directory());
            time = carriesOn ? Math.max(time, record.timestamp()) : record.timestamp();
            previous = record.directory();
            output.add(copier.copy(record, new SortKey(time, 0, sequence)));
        }
    }
}
