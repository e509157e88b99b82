package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A cursor that has to read all of its input before it can give out a record. */
abstract class SortingCursor implements RecordCursor {
    private final RecordCursor input;
    private final RecordCopier copier;
    private final ExternalSorter output;
    private boolean started;
    private @Nullable StoredRecord current;

    SortingCursor(ReadContext context, RecordCursor input, long memoryBytes) {
        this.input = input;
        copier = new RecordCopier(context);
        output = new ExternalSorter(memoryBytes);
    }

    /** Reads the input, and adds the records to give out. */
    abstract void fill(RecordCursor input, RecordCopier copier, ExternalSorter output) throws IOException;

    @Override
    public final boolean next() throws IOException {
        if (!started) {
            started = true;
            fill(input, copier, output);
        }
        current = output.isEmpty() ? null : copier.view(output.take());
        return current != null;
    }

    @Override
    public final StoredRecord record() {
        return requireNonNull(current);
    }

    @Override
    public final void close() {
        started = true;
        input.close();
        output.close();
    }
}
