package io.backspool.connect.internal;

import io.backspool.internal.batch.Fingerprint;
import io.backspool.internal.manifest.NotedRange;
import io.backspool.model.BackspoolException;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * The state table: decides what becomes of each record that one partition's source delivers.
 *
 * <p>Connect never says that a topic was recreated, truncated or trimmed. So the tracker asks again for a record that
 * the store has, the <em>mark</em>, and looks at what comes back. It does no I/O of its own. After it has asked for a
 * seek, the caller must withhold the records that were fetched before. After an exception it is of no further use.
 */
final class SourceTracker {
    enum State {
        /** Waits to see where the consumer group stands. */
        FOLLOW,
        /** Waits for the mark. */
        ANCHOR,
        /** Trusts the source, and archives what it delivers. */
        APPEND,
        /** The mark cannot be checked. Reads the source from its start, in search of a record that differs. */
        PROBE,
        /** The source has changed. Reads it from its start, to find where it parts from the archive. */
        COMPARE
    }

    /**
     * What the connector's settings mean for the table.
     *
     * @param transformed whether arriving records have been through transforms
     * @param failOnChange whether a changed source is an error, and not a new generation
     */
    record Rules(boolean transformed, boolean failOnChange) {}

    private static final long NONE = -1;

    private final Ledger ledger;
    private final LongConsumer seek;
    private final Rules rules;

    private State state = State.APPEND;
    private boolean checkDue;
    private long checkedBefore = NONE;

    /** Whether COMPARE was entered because a record differed, and not merely because one came out of turn. */
    private boolean contradicted;

    /** Whether COMPARE has already gone back to the mark once. */
    private boolean askedAgain;

    /** The first offset that the source delivered in PROBE. */
    private long sourceStart = NONE;

    /** The widest run of offsets that the source has passed over since the mark. */
    private long jumpStart;

    private long jumpWidth;

    SourceTracker(Ledger ledger, LongConsumer seek, Rules rules) {
        this.ledger = ledger;
        this.seek = seek;
        this.rules = rules;
    }

    State state() {
        return state;
    }

    /** Takes up the partition where the store stands, wherever the consumer group does. */
    void resume() throws IOException {
        if (ledger.lastOffset() == NONE) {
            seekStart(State.APPEND);
            return;
        }
        if (ledger.mark().isEmpty()) {
            // The records were imported, or written just before a crash. Only the first can vouch for all of them.
            Optional<Fingerprint> first = ledger.first();
            if (first.isEmpty()) {
                seekStart(State.PROBE);
                return;
            }
            ledger.mark(first.get());
        }
        seekMark();
    }

    /** Takes up the partition at the next record that arrives. Those before it are in this store or another. */
    void follow() {
        state = State.FOLLOW;
    }

    /** Says that the check interval has passed. A quiet partition puts its check off until a record arrives. */
    void checkSource() {
        if (state != State.APPEND || ledger.lastOffset() == NONE) {
            return;
        }
        if (mark().offset() < ledger.lastOffset()) {
            seekMark();
        } else {
            checkDue = true;
        }
    }

    void accept(Arrival record) throws IOException {
        switch (state) {
            case FOLLOW -> takeOver(record);
            case APPEND -> append(record);
            case ANCHOR -> anchor(record);
            case PROBE -> probe(record);
            case COMPARE -> compare(record);
        }
    }

    private void takeOver(Arrival record) throws IOException {
        if (record.offset() > ledger.lastOffset()) {
            store(record);
            trust(record.fingerprint());
        } else {
            // Either the group lags behind this store or the topic has changed, and the mark tells which.
            resume();
        }
    }

    private void append(Arrival record) throws IOException {
        long offset = record.offset();
        long last = ledger.lastOffset();
        if (last == NONE) {
            store(record);
            trust(record.fingerprint());
        } else if (offset <= last) {
            seekMark();
        } else if (checkDue && offset != checkedBefore) {
            // Once for each offset, or an interval shorter than a check would let nothing through.
            checkedBefore = offset;
            seekMark();
        } else {
            checkDue = false;
            if (offset - last - 1 > jumpWidth) {
                jumpStart = last + 1;
                jumpWidth = offset - jumpStart;
            }
            store(record);
        }
    }

    private void anchor(Arrival record) throws IOException {
        Fingerprint mark = mark();
        if (record.offset() > mark.offset()) {
            seekStart(State.PROBE);
        } else if (same(mark, record)) {
            advanceFrom(mark);
        } else {
            contradicted = record.offset() == mark.offset();
            seekStart(State.COMPARE);
        }
    }

    /** The source still has this record, so it has also been the source of all that were appended since. */
    private void advanceFrom(Fingerprint agreed) throws IOException {
        if (agreed.offset() == ledger.lastOffset()) {
            trust(agreed);
            return;
        }
        Optional<Fingerprint> last = ledger.last();
        if (last.isPresent()) {
            trust(last.get());
            seekMark();
        } else {
            // Damage took the last record, so the join after it cannot be proved.
            seekStart(State.PROBE);
        }
    }

    private void probe(Arrival record) throws IOException {
        if (sourceStart == NONE) {
            sourceStart = record.offset();
        }
        Optional<Fingerprint> stored = stored(record);
        if (stored.isPresent() && !same(stored.get(), record)) {
            contradicted = true;
            seekStart(State.COMPARE);
        } else if (record.offset() >= ledger.lastOffset()) {
            join(record);
        }
    }

    /** Goes on without proof. The notes come first, so that no crash leaves the join without them. */
    private void join(Arrival record) throws IOException {
        long last = ledger.lastOffset();
        ledger.note(new NotedRange(Note.Kind.UNVERIFIED_JOIN, record.offset(), record.offset()));
        // Compaction and transactions skip offsets too, so skipped offsets count as a gap only if the source has
        // nothing before them. A single one that was skipped while appending is most likely a transaction's marker.
        if (jumpWidth > 1 && sourceStart >= jumpStart + jumpWidth) {
            ledger.note(new NotedRange(Note.Kind.GAP, jumpStart, jumpStart + jumpWidth - 1));
        }
        if (sourceStart > last + 1) {
            ledger.note(new NotedRange(Note.Kind.GAP, last + 1, sourceStart - 1));
        }
        if (record.offset() > last) {
            store(record);
        }
        trust(ledger.last().orElseGet(record::fingerprint));
    }

    private void compare(Arrival record) throws IOException {
        Optional<Fingerprint> stored = stored(record);
        if (stored.isEmpty() && !contradicted && !askedAgain && record.offset() < mark().offset()) {
            // Retention or compaction may have taken this record from the store, so its absence proves nothing.
            // Only a source that fails to deliver the mark a second time has lost it.
            askedAgain = true;
            seekMark();
        } else if (stored.isEmpty() || !same(stored.get(), record)) {
            startGeneration(record);
        } else if (record.offset() == ledger.lastOffset()) {
            if (contradicted) {
                // The record that differed has since left the source, and the proof of a change went with it.
                ledger.note(new NotedRange(Note.Kind.UNVERIFIED_JOIN, record.offset(), record.offset()));
            }
            trust(stored.get());
        }
    }

    private void startGeneration(Arrival first) throws IOException {
        if (rules.failOnChange()) {
            throw new BackspoolException("The topic was recreated or truncated: its record at offset " + first.offset()
                    + " is not the one in the archive. Set " + SinkConfig.ON_SOURCE_CHANGE
                    + "=new-generation to archive it beside the old records.");
        }
        long verified = ledger.mark().map(Fingerprint::offset).orElse(NONE);
        if (verified < ledger.lastOffset()) {
            ledger.note(new NotedRange(Note.Kind.DOUBTFUL, verified + 1, ledger.lastOffset()));
        }
        ledger.startGeneration();
        checkedBefore = NONE;
        store(first);
        trust(first.fingerprint());
    }

    private void store(Arrival record) throws IOException {
        if (rules.transformed() && !ledger.transformed()) {
            ledger.noteTransformed();
        }
        ledger.append(record);
    }

    private Optional<Fingerprint> stored(Arrival record) throws IOException {
        return record.offset() > ledger.lastOffset() ? Optional.empty() : ledger.stored(record.offset());
    }

    /** Transforms may have changed since the record was stored, or may never give the same bytes twice. */
    private boolean same(Fingerprint stored, Arrival record) {
        return stored.offset() == record.offset()
                && stored.timestamp() == record.timestamp()
                && (rules.transformed() || ledger.transformed() || stored.equals(record.fingerprint()));
    }

    private Fingerprint mark() {
        return ledger.mark().orElseThrow();
    }

    private void trust(Fingerprint mark) throws IOException {
        ledger.mark(mark);
        state = State.APPEND;
        checkDue = false;
        askedAgain = false;
        jumpWidth = 0;
    }

    private void seekMark() {
        state = State.ANCHOR;
        seek.accept(mark().offset());
    }

    private void seekStart(State next) {
        state = next;
        sourceStart = NONE;
        seek.accept(0);
    }
}
