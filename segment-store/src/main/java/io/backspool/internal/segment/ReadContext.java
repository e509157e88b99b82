package io.backspool.internal.segment;

import io.backspool.internal.record.RecordDecoder;
import io.backspool.model.Damage;
import io.backspool.model.DamageException;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The buffers, decompressors, warnings and skipped damage that one replay's cursors share. Not thread-safe. */
public final class ReadContext implements AutoCloseable {
    final BufferPool<ByteBuffer>.Quota buffers;
    final BufferPool<ReadAhead>.Quota readAheads;

    private final SegmentCache cache;
    private final Consumer<String> warnings;
    private final boolean skipsDamaged;
    private final RecordDecoder decoder = new RecordDecoder();
    private final Set<String> warnedOf = new HashSet<>();
    private final List<Damage> damage = new ArrayList<>();
    private long bytesRead;
    private final Map<LogLocation, Long> tornWrites = new HashMap<>();
    private long heldBytes;
    private MemoryBudget.@Nullable Share batches;
    private @Nullable ReadContext quiet;
    private @Nullable KnownPositions positions;
    private LargeBatches largeBatches = (header, at) -> null;
    private boolean inexact;
    private boolean warnsOfDamage = true;
    private long unjudged;
    private volatile boolean stopped;

    /** Takes a stopped replay out of its cursors, which may be far from their next record. */
    public static final class StoppedException extends IOException {
        private static final long serialVersionUID = 1;
    }

    /** Is asked before a batch of over a MiB is read. */
    @FunctionalInterface
    public interface LargeBatches {
        /** A buffer of just the batch's size to read it into, or null for one on the heap. The header is unchecked. */
        @Nullable
        ByteBuffer room(ByteBuffer header, int at) throws IOException;
    }

    /** A context that fails at damage, or else warns of it and goes on. */
    public ReadContext(SegmentCache cache, Consumer<String> warnings, boolean skipsDamaged) {
        this.cache = cache;
        this.warnings = warnings;
        this.skipsDamaged = skipsDamaged;
        buffers = cache.buffers.new Quota();
        readAheads = cache.readAheads.new Quota();
    }

    /** A context that skips damage without a warning, for a caller that reports {@link #damage} itself. */
    public static ReadContext collectingDamage(SegmentCache cache, Consumer<String> warnings) {
        ReadContext context = new ReadContext(cache, warnings, true);
        context.warnsOfDamage = false;
        return context;
    }

    /** A context for one of many short reads, each of which is likely to go on where an earlier one stopped. */
    public static ReadContext ofShortRead(
            SegmentCache cache,
            Consumer<String> warnings,
            boolean skipsDamaged,
            KnownPositions positions,
            LargeBatches largeBatches) {
        ReadContext context = new ReadContext(cache, warnings, skipsDamaged);
        context.positions = positions;
        context.largeBatches = largeBatches;
        return context;
    }

    @Nullable
    ByteBuffer room(ByteBuffer header, int at) throws IOException {
        return largeBatches.room(header, at);
    }

    /** Whether it is for one of many short reads. */
    public boolean isShortRead() {
        return positions != null;
    }

    /** The last batch at or before an offset at which a short read has stopped, or else the segment's start. */
    public KnownPositions.Batch knownBatch(SegmentSource source, Segment segment, long offset) {
        return positions == null ? KnownPositions.Batch.firstOf(segment) : positions.floor(source, segment, offset);
    }

    /** Tells later short reads where a valid batch starts. */
    public void rememberBatch(SegmentSource source, Segment segment, long baseOffset, long position) {
        if (positions != null) {
            positions.add(source, segment, new KnownPositions.Batch(baseOffset, position));
        }
    }

    /** A context for auxiliary lookups, which skips damage and warns of nothing. It is closed with this one. */
    public ReadContext quiet() {
        quiet = quiet == null ? new ReadContext(cache, warning -> {}, true) : quiet;
        return quiet;
    }

    /** Tells a listener, which may wait, of the size of each buffer that a cursor is about to decompress into. */
    public void beforeDecompressing(IntConsumer listener) {
        decoder.beforeGrowth(listener);
    }

    /** The files and indexes that are open, which any thread may use. */
    public SegmentCache cache() {
        return cache;
    }

    /** A decoder for one cursor. */
    public RecordDecoder newDecoder() {
        return decoder.sibling();
    }

    /** Warns the user. */
    public void warn(String message) {
        warnings.accept(message);
    }

    /** Warns the user, unless this context has already warned of the subject. */
    public void warnOnce(String subject, String message) {
        if (isFirstMention(subject)) {
            warn(message);
        }
    }

    /** Whether this context has yet to warn of the subject. From now on it counts as warned of. */
    public boolean isFirstMention(String subject) {
        return warnedOf.add(subject);
    }

    /** Warns the user of each message that this context has not warned of yet. */
    public void warnOnce(List<String> messages) {
        messages.forEach(message -> warnOnce(message, message));
    }

    /** Warns once of something that makes the answer lack or repeat records, or may do so. */
    public void warnInexact(String subject, String message) {
        inexact = true;
        warnOnce(subject, message);
    }

    /** Whether nothing has been found so far that makes the answer lack or repeat records. */
    public boolean isExact() {
        return !inexact && damage.isEmpty() && unjudged == 0;
    }

    /** Counts a record that is left out because the filter cannot judge it, and returns how many there are now. */
    public long countUnjudged() {
        return ++unjudged;
    }

    /** The number of records that the filter could not judge. */
    public long unjudged() {
        return unjudged;
    }

    /** Ends the scanning. Any thread may call this, and {@link #isStopped}. */
    public void stop() {
        stopped = true;
    }

    /** Whether {@link #stop} has been called. */
    public boolean isStopped() {
        return stopped;
    }

    /** Throws if the replay has been stopped or interrupted. */
    public void checkRunning() throws IOException {
        if (stopped) {
            throw new StoppedException();
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("The replay was interrupted.");
        }
    }

    /**
     * Tells the user of records that retention took first. The sentence ends with {@code where}, which may be empty.
     */
    public void warnOfExpiry(LogLocation location, long firstOffset, long lastOffset, String where) {
        inexact = true;
        warn(String.format(
                Locale.ROOT,
                "%s: offsets %,d to %,d expired before this replay reached them%s.",
                location,
                firstOffset,
                lastOffset,
                where));
    }

    /** Records that a cursor has ended early, at a write that is torn from this offset on. */
    public void recordTornWrite(LogLocation location, long offset) {
        tornWrites.put(location, offset);
    }

    /** Where cursors have ended early since the last call. */
    public Map<LogLocation, Long> takeTornWrites() {
        Map<LogLocation, Long> taken = Map.copyOf(tornWrites);
        tornWrites.clear();
        return taken;
    }

    /**
     * Records damage, with advice on what to do about it.
     *
     * @throws DamageException unless this context skips it
     */
    public void report(Damage found, String advice) {
        if (!skipsDamaged) {
            throw new DamageException(found, advice);
        }
        damage.add(found);
        if (warnsOfDamage) {
            warn(found.toString());
        }
    }

    /** The damage that was skipped. */
    public List<Damage> damage() {
        return List.copyOf(damage);
    }

    /** The bytes that were read from logs. */
    public long bytesRead() {
        return bytesRead;
    }

    /** Counts a change in the memory that cursors hold for large batches. */
    public void hold(long bytes) {
        heldBytes += bytes;
        if (bytes < 0 && batches != null) {
            batches.shrinkTo(heldBytes);
        }
    }

    /** Whether cursors that wait should release large batches. */
    public boolean isShortOfMemory() {
        batches = batches == null ? MemoryBudget.BATCHES.newShare(Long.MAX_VALUE) : batches;
        return !batches.allows(heldBytes);
    }

    /** Asks a segment's index, which stays open until the lookup returns. */
    <T> T lookUp(SegmentSource source, Segment segment, Function<IndexFormat.Reader, T> lookup)
            throws IOException, CorruptIndexException {
        try (var index = cache.index(source, segment)) {
            return index.get().lookUp(lookup);
        }
    }

    /** Reads a segment's log, and counts the bytes. The disk ignores interrupts, so this looks for one first. */
    public void read(SegmentSource source, Segment segment, ByteBuffer target, long position) throws IOException {
        checkRunning();
        int before = target.position();
        source.readLog(segment, target, position);
        count(target.position() - before);
    }

    void count(long bytes) {
        bytesRead += bytes;
    }

    @Override
    public void close() {
        decoder.close();
        if (batches != null) {
            batches.close();
        }
        if (quiet != null) {
            quiet.close();
        }
    }
}
