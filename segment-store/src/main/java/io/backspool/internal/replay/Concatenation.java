package io.backspool.internal.replay;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.reader.Cursor;
import io.backspool.internal.reader.StoredRecord;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Several cursors, one after another. */
final class Concatenation implements Cursor {
    private final Deque<Cursor> rest;
    private @Nullable Cursor current;

    private Concatenation(List<Cursor> cursors) {
        rest = new ArrayDeque<>(cursors);
        current = rest.poll();
    }

    static Cursor of(List<Cursor> cursors) {
        return cursors.size() == 1 ? cursors.get(0) : new Concatenation(cursors);
    }

    @Override
    public boolean next() throws IOException {
        while (current != null && !current.next()) {
            current = rest.poll();
        }
        return current != null;
    }

    @Override
    public StoredRecord record() {
        return requireNonNull(current).record();
    }

    @Override
    public boolean park() {
        return requireNonNull(current).park();
    }

    @Override
    public void close() {
        if (current != null) {
            current.close();
            current = null;
        }
        rest.forEach(Cursor::close);
        rest.clear();
    }
}
