package io.backspool.internal.replay;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.StoredRecord;
import io.backspool.internal.segment.Reading;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A cursor that has to read all of its input before it can give out a record. */
abstract class Sorting implements Cursor {
    private final Cursor input;
    private final Shelf shelf;
    private final Sorter output;
    private boolean started;
    private @Nullable StoredRecord current;

    Sorting(Reading reading, Cursor input, long memoryBytes) {
        this.input = input;
        shelf = new Shelf(reading);
        output = new Sorter(memoryBytes);
    }

    /** Reads the input, and adds the records to give out. */
    abstract void fill(Cursor input, Shelf shelf, Sorter output) throws IOException;

    @Override
    public final boolean next() throws IOException {
        if (!started) {
            started = true;
            fill(input, shelf, output);
        }
        current = output.isEmpty() ? null : shelf.show(output.take());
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
