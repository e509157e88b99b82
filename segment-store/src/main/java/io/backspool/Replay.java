package io.backspool;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.query.CursorFile;
import io.backspool.internal.query.CursorFormat;
import io.backspool.internal.query.Pacer;
import io.backspool.internal.query.QuerySpec;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.query.ReplayPosition;
import io.backspool.internal.query.ReplayWaiter;
import io.backspool.internal.query.ResumableCursor;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Damage;
import io.backspool.model.DamageException;
import io.backspool.model.Order;
import io.backspool.model.RecordVisitor;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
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
 * <p>At damage, a replay throws a {@link DamageException} after the last valid record, unless the query skips damage.
 */
public final class Replay implements Iterable<ArchivedRecord>, Closeable {
    /** A follower may run for months, and its memory must not grow. */
    private static final int MAX_WARNINGS = 1000;

    private final List<String> warnings = new ArrayList<>();
    private final ReplayWaiter waiter = new ReplayWaiter();
    private final ReadContext context;
    private final QuerySpec query;
    private final @Nullable Pacer pacer;
    private final @Nullable CursorFile file;
    private final @Nullable ResumableCursor resumable;
    private final RecordCursor records;
    private long remaining;
    private boolean begun;
    private boolean closed;

    /**
     * Starts a replay.
     *
     * @throws BadInputException if the query asks for what cannot be, or names what is not there
     */
    Replay(ReplayPlanner stores, QuerySpec query) throws IOException {
        refuseContradictions(query);
        this.query = query;
        context = stores.newContext(query, this::keepWarning);
        remaining = query.limit;
        pacer = query.speed.isPresent() ? new Pacer(query.speed.getAsDouble()) : null;
        file = query.cursor == null ? null : new CursorFile(stores.disk(), query.cursor, new CursorFormat(query));
        ReplayPosition position = startPosition();
        resumable = query.isResumable() ? new ResumableCursor(stores, query, context, position, waiter) : null;
        records = resumable == null ? stores.cursor(query, context) : resumable;
        if (file != null) {
            // A cursor that cannot be saved should fail before any record has been given out.
            file.write(position);
        }
    }

    private static void refuseContradictions(QuerySpec query) {
        if (query.follows && query.order == Order.TIME) {
            throw new BadInputException("A replay cannot follow in strict time order:"
                    + " an earlier record may always still come. Use merged order.");
        }
        if (query.lastPerKey && query.isResumable()) {
            throw new BadInputException("The last value of each key is known only at the end,"
                    + " so such a replay can neither follow nor use a cursor.");
        }
        if (query.cursor != null && query.resumeToken != null) {
            throw new BadInputException("A replay goes on from a cursor file or from a resume token, not from both.");
        }
    }

    private ReplayPosition startPosition() throws IOException {
        if (query.resumeToken != null) {
            return new CursorFormat(query).fromToken(query.resumeToken, context::warn);
        }
        return file == null ? new ReplayPosition() : file.read(context::warn);
    }

    private void keepWarning(String warning) {
        if (warnings.size() < MAX_WARNINGS) {
            warnings.add(warning);
        }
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
            private boolean ahead;

            @Override
            public boolean hasNext() {
                try {
                    checkOpen();
                    ahead = ahead || advance();
                    return ahead;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }

            @Override
            public ArchivedRecord next() {
                if (!hasNext()) {
                    throw new NoSuchElementException("The replay has ended.");
                }
                ahead = false;
                ArchivedRecord record = ArchivedRecord.copyOf(records.record());
                delivered();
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
     * Shows each record to a visitor, in place. This is the fastest way to read: it allocates nothing per record,
     * unless the query filters, sorts, follows, resumes or has a cursor.
     *
     * @return the number of records
     * @throws IllegalStateException if the replay has been read before
     */
    public long scan(RecordVisitor visitor) throws IOException {
        begin();
        waiter.whenIdle(visitor::idle);
        long count = 0;
        while (advance()) {
            visitor.visit(records.record());
            if (!closed) {
                delivered();
            }
            count++;
        }
        return count;
    }

    /**
     * Saves the query's {@link Query#cursor(Path) cursor}, durably. It then stands after every record that the iterator
     * has returned or a visitor has finished with, so call this once those are safely dealt with. Nothing else saves
     * it.
     *
     * @throws IllegalStateException if the query names no cursor
     */
    public void commit() throws IOException {
        if (file == null || resumable == null) {
            throw new IllegalStateException("The query names no cursor file.");
        }
        file.write(resumable.position());
    }

    /**
     * The position that {@link #commit} would save, for {@link Query#resume}. The token is opaque and safe in a URL,
     * and every later release goes on from it. This writes nothing, and also works once the replay is closed.
     *
     * @throws IllegalStateException unless the query resumes, if only from the empty token, or follows or has a cursor
     */
    public String resumeToken() {
        if (resumable == null) {
            throw new IllegalStateException("The replay keeps no position. Start it with Query.resume(\"\").");
        }
        return new CursorFormat(query).toToken(resumable.position());
    }

    /** Ends the replay as if it had no more records, even while it waits or scans. Any thread may call this. */
    public void stop() {
        waiter.stop();
        context.stop();
    }

    /** How many bytes have been read from logs so far. */
    public long bytesRead() {
        return context.bytesRead();
    }

    /**
     * This replay's warnings so far, oldest first, up to 1,000. Each also goes where {@link Archive#open(List,
     * java.util.function.Consumer) the archive's} go, among those of its other replays.
     */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** The damage that has been skipped so far. */
    public List<Damage> damage() {
        return context.damage();
    }

    /**
     * How many records have been left out so far because the {@linkplain Query#filter filter} could not judge them. A
     * record counts once the replay has passed its place in the order. A warning names the first, with the reason.
     */
    public long unjudged() {
        return context.unjudged();
    }

    /**
     * Whether the records so far are just those that the query selects of what the archive held. They are not once the
     * replay has skipped damage or an unjudged record, or has warned that it may lack or repeat records, as when
     * retention overtakes it. Ask at the end. A {@link io.backspool.model.Note note} says what the archive itself
     * lacks, and does not count.
     */
    public boolean isExact() {
        return context.isExact();
    }

    /** Moves the position past the current record, which the caller now has. */
    private void delivered() {
        if (resumable != null) {
            resumable.delivered(records.record());
        }
    }

    private void begin() {
        if (begun) {
            throw new IllegalStateException("A replay can be read only once. Ask the archive for another.");
        }
        begun = true;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The replay is closed, or has failed.");
        }
    }

    private boolean advance() throws IOException {
        checkOpen();
        try {
            boolean found = remaining > 0
                    && !waiter.isStopped()
                    && records.next()
                    && (pacer == null || waiter.untilDue(records.record(), pacer, context));
            if (found) {
                remaining--;
                return true;
            }
        } catch (ReadContext.StoppedException e) {
            // It ends like any other replay that is stopped.
        } catch (IOException | RuntimeException | Error e) {
            close();
            throw e;
        }
        remaining = 0;
        // After a limit or a stop, other threads may still be scanning ahead.
        records.close();
        return false;
    }

    /** Gives back the replay's buffers, and removes its temporary files. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            records.close();
            context.close();
        }
    }
}
