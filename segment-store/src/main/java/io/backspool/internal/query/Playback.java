package io.backspool.internal.query;

import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.BadInputException;
import io.backspool.model.Order;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One replay: its records, their pace, and its position. One thread uses it at a time, apart from {@link #stop}. */
public final class Playback implements AutoCloseable {
    private final ReadContext reading;
    private final ReplayWaiter waiting = new ReplayWaiter();
    private final @Nullable CursorFile file;
    private final @Nullable ResumableCursor rounds;
    private final RecordCursor records;
    private long remaining;

    /**
     * Starts a replay.
     *
     * @throws BadInputException if the query asks for what cannot be, or names what is not there
     */
    public Playback(ReplayPlanner stores, Criteria query) throws IOException {
        refuseContradictions(query);
        reading = stores.newReading(query);
        remaining = query.limit();
        file = query.cursor()
                .map(path -> new CursorFile(stores.disk(), path, query))
                .orElse(null);
        ReplayPosition position = file == null ? new ReplayPosition() : file.read(reading::warn);
        rounds =
                file != null || query.follows() ? new ResumableCursor(stores, query, reading, position, waiting) : null;
        RecordCursor unpaced = rounds == null ? stores.cursor(query, reading) : rounds;
        records = query.speed().isPresent()
                ? new PacedCursor(unpaced, query.speed().getAsDouble(), waiting, reading)
                : unpaced;
        if (file != null) {
            // A cursor that cannot be saved should fail before any record has been given out.
            file.write(position);
        }
    }

    private static void refuseContradictions(Criteria query) {
        if (query.follows() && query.order() == Order.TIME) {
            throw new BadInputException("A replay cannot follow in strict time order:"
                    + " an earlier record may always still come. Use merged order.");
        }
        if (query.isLastPerKey() && (query.follows() || query.cursor().isPresent())) {
            throw new BadInputException("The last value of each key is known only at the end,"
                    + " so such a replay can neither follow nor use a cursor.");
        }
    }

    /** Moves to the next record, if there is one. */
    public boolean next() throws IOException {
        remaining = remaining > 0 && !waiting.isStopped() && records.next() ? remaining - 1 : -1;
        return remaining >= 0;
    }

    /** The current record. */
    public StoredRecord record() {
        return records.record();
    }

    /** Says that the user has the current record. */
    public void delivered() {
        if (rounds != null) {
            rounds.delivered(records.record());
        }
    }

    /** Sets what to do before and during each wait. */
    public void whenIdle(IoRunnable step) {
        waiting.whenIdle(step);
    }

    /** Saves the position after the last delivered record. */
    public void commit() throws IOException {
        if (file == null || rounds == null) {
            throw new IllegalStateException("The query names no cursor file.");
        }
        file.write(rounds.position());
    }

    /** Ends the replay before its next record. Any thread may call this. */
    public void stop() {
        waiting.stop();
    }

    /** What the replay has read and found. */
    public ReadContext reading() {
        return reading;
    }

    @Override
    public void close() {
        records.close();
        reading.close();
    }
}
