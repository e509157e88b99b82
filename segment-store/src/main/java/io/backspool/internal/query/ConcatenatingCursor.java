package io.backspool.internal.query;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Several cursors, one after another. */
final class ConcatenatingCursor implements RecordCursor {
    private final Deque<RecordCursor> rest;
    private @Nullable RecordCursor current;

    private ConcatenatingCursor(List<RecordCursor> cursors) {
        rest = new ArrayDeque<>(cursors);
        current = rest.poll();
    }

    static RecordCursor of(List<RecordCursor> cursors) {
        return cursors.size() == 1 ? cursors.get(0) : new ConcatenatingCursor(cursors);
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
        rest.forEach(RecordCursor::close);
        rest.clear();
    }
}
