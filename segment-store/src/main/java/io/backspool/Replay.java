package io.backspool;

import io.backspool.internal.partition.Cursor;
import io.backspool.internal.segment.Reading;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Damage;
import io.backspool.model.DamageException;
import io.backspool.model.Query;
import io.backspool.model.RecordVisitor;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The records that a {@link Query} selects. They are read once, as they are asked for, by one thread at a time: through
 * the iterator, {@link #stream} or {@link #scan}.
 *
 * <p>At damage, a replay throws a {@link DamageException} after the last sound record, unless the query skips damage.
 */
public final class Replay implements Iterable<ArchivedRecord>, Closeable {
    private final Cursor cursor;
    private final Reading reading;
    private long remaining;
    private boolean begun;
    private boolean closed;

    Replay(Cursor cursor, Reading reading, long limit) {
        this.cursor = cursor;
        this.reading = reading;
        remaining = limit;
    }

    /**
     * The records, each immutable and safe to keep. An I/O error is thrown as an {@link UncheckedIOException}.
     *
     * @throws IllegalStateException if the replay has been read before
     */
    @Override
    public Iterator<ArchivedRecord> iterator() {
        begin();
        return new Iterator<>() {
            private @Nullable ArchivedRecord ahead;

            @Override
            public boolean hasNext() {
                try {
                    if (ahead == null && advance()) {
                        ahead = ArchivedRecord.copyOf(cursor.record());
                    }
                    return ahead != null;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }

            @Override
            public ArchivedRecord next() {
                ArchivedRecord record = hasNext() ? ahead : null;
                if (record == null) {
                    throw new NoSuchElementException("The replay has ended.");
                }
                ahead = null;
                return record;
            }
        };
    }

    /** The records of {@link #iterator} as a stream. Closing it closes the replay. */
    public Stream<ArchivedRecord> stream() {
        int traits = Spliterator.ORDERED | Spliterator.NONNULL;
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(iterator(), traits), false)
                .onClose(this::close);
    }

    /**
     * Shows each record to a visitor, in place. This is the fastest way to read: it allocates nothing per record.
     *
     * @return the number of records
     * @throws IllegalStateException if the replay has been read before
     */
    public long scan(RecordVisitor visitor) throws IOException {
        begin();
        long count = 0;
        while (advance()) {
            visitor.visit(cursor.record());
            count++;
        }
        return count;
    }

    /** How many bytes have been read from logs so far. */
    public long bytesRead() {
        return reading.bytesRead();
    }

    /** The damage that has been skipped so far. */
    public List<Damage> damage() {
        return reading.damage();
    }

    private void begin() {
        if (begun) {
            throw new IllegalStateException("A replay can be read only once. Ask the archive for another.");
        }
        begun = true;
    }

    private boolean advance() throws IOException {
        if (closed) {
            throw new IllegalStateException("The replay is closed, or has failed.");
        }
        try {
            remaining = remaining > 0 && cursor.next() ? remaining - 1 : -1;
            return remaining >= 0;
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Gives back the replay's buffers. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            cursor.close();
            reading.close();
        }
    }
}
