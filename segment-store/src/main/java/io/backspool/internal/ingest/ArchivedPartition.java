package io.backspool.internal.ingest;

import io.backspool.internal.log.NoteMerger;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A partition's current generation, as the sink compares it with the topic and appends to it. */
public interface ArchivedPartition {
    /** The offset of the last record, or -1 if there has never been one. */
    long lastOffset();

    /** The oldest record, unless all have expired or damage took it. */
    Optional<Fingerprint> first() throws IOException;

    /** The last record, unless damage took it. */
    Optional<Fingerprint> last() throws IOException;

    /** The last record that was seen to agree with the source. */
    Optional<Fingerprint> mark();

    /** The mark's offset, or -1. */
    default long markOffset() {
        return mark().map(Fingerprint::offset).orElse(-1L);
    }

    /** Sets the mark, which is durable after the next sync. */
    void mark(Fingerprint record) throws IOException;

    /** Makes the last record the mark, and says whether there is one. */
    default boolean markLast() throws IOException {
        Optional<Fingerprint> last = last();
        if (last.isPresent()) {
            mark(last.get());
        }
        return last.isPresent();
    }

    /** Records without a mark were imported, or written just before a crash. The first can confirm them all. */
    default void markFirstIfUnmarked() throws IOException {
        Optional<Fingerprint> first = mark().isEmpty() ? first() : Optional.empty();
        if (first.isPresent()) {
            mark(first.get());
        }
    }

    /** The record at an offset, if the store still knows it. */
    Optional<Fingerprint> stored(long offset) throws IOException;

    /** Whether any record went through transforms. */
    boolean transformed();

    /** Records, durably, that transformed records follow. */
    void noteTransformed() throws IOException;

    /** Appends a record whose offset is above the last. */
    void append(IncomingRecord record) throws IOException;

    /** Records caveats durably and in one step, unless they are there already. */
    void note(List<Note> notes) throws IOException;

    /** Notes that an empty generation no longer knows where it was to start, and so may repeat the one before. */
    default void noteUnknownStart() throws IOException {
        note(List.of(OffsetRange.of(0).as(Note.Kind.UNVERIFIED_JOIN)));
    }

    /** Bounds the memory of a list of notes that is still being filled. */
    static void limit(List<Note> notes) {
        NoteMerger.limit(notes);
    }

    /** The gaps and other caveats that are recorded. */
    Collection<Note> notes();

    /** Whether one noted gap includes all of these offsets. */
    boolean hasGap(OffsetRange offsets);

    /**
     * Whether the archive should know any record that the source has had at an offset. It need not know one that it may
     * have removed, or left to another store. A bucket that is away is taken to have removed nothing.
     *
     * @param stretchStart the offset since which this store has received all that the consumer did
     */
    boolean answersFor(long offset, long stretchStart) throws IOException;

    /** Finds each run of offsets in a range that has no record. */
    void forEachHole(OffsetRange range, Consumer<OffsetRange> action) throws IOException;

    /** Makes the records and the mark durable. */
    void sync() throws IOException;

    /** One of the positions that were saved, and not always the latest. */
    Optional<SourcePosition> savedPosition() throws IOException;

    /** Saves a position, but not durably. */
    void save(SourcePosition position) throws IOException;

    /** The number of the generation that takes the appends. */
    int generation();

    /** Starts the next generation, which is empty and has no mark. */
    void startGeneration() throws IOException;

    /** The same for a topic with this ID. It skips numbers where that keeps the topic's partitions in step. */
    default void startGeneration(String topicId) throws IOException {
        startGeneration();
    }

    /** Enough of a record to recognise it when it is fetched again. */
    record Fingerprint(long offset, long timestamp, long hash) {
        static Fingerprint of(RecordFingerprint stored) {
            return new Fingerprint(stored.offset(), stored.timestamp(), stored.hash());
        }
    }
}
