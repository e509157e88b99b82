package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.ingest.ArchivedPartition;
import io.backspool.internal.ingest.ArchivedPartition.Fingerprint;
import io.backspool.internal.ingest.IncomingRecord;
import io.backspool.internal.ingest.OffsetRange;
import io.backspool.internal.ingest.SourcePosition;
import io.backspool.model.Note;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A partition in memory, which can lose what was not synced. */
final class InMemoryPartition implements ArchivedPartition {
    static final class Generation {
        final NavigableMap<Long, IncomingRecord> records = new TreeMap<>();
        final Set<Note> notes = new LinkedHashSet<>();
        final Set<Long> damaged = new HashSet<>();
        Optional<Fingerprint> mark = Optional.empty();
        Optional<Fingerprint> syncedMark = Optional.empty();
        Optional<SourcePosition> position = Optional.empty();
        long syncedOffset = -1;
        boolean transformed;
    }

    final List<Generation> generations = new ArrayList<>(List.of(new Generation()));

    Generation current() {
        return generations.get(generations.size() - 1);
    }

    @Override
    public void sync() {
        current().syncedMark = mark();
        current().syncedOffset = lastOffset();
    }

    /** Keeps what was synced, and some of the records that follow. */
    void crash(Random random) {
        Generation current = current();
        current.mark = current.syncedMark;
        long kept = random.nextLong(current.syncedOffset, lastOffset() + 1);
        current.records.tailMap(kept, false).clear();
    }

    @Override
    public long lastOffset() {
        return current().records.isEmpty() ? -1 : current().records.lastKey();
    }

    @Override
    public Optional<Fingerprint> first() {
        return stored(current().records.firstKey());
    }

    @Override
    public Optional<Fingerprint> last() {
        return stored(lastOffset());
    }

    @Override
    public Optional<Fingerprint> mark() {
        return current().mark;
    }

    @Override
    public void mark(Fingerprint record) {
        current().mark = Optional.of(record);
    }

    @Override
    public Optional<Fingerprint> stored(long offset) {
        return Optional.ofNullable(current().records.get(offset))
                .filter(record -> !current().damaged.contains(offset))
                .map(IncomingRecord::fingerprint);
    }

    @Override
    public boolean transformed() {
        return current().transformed;
    }

    @Override
    public void noteTransformed() {
        current().transformed = true;
    }

    @Override
    public void append(IncomingRecord record) {
        assertThat(record.offset()).isGreaterThan(lastOffset());
        current().records.put(record.offset(), record);
    }

    @Override
    public void note(List<Note> notes) {
        current().notes.addAll(notes);
    }

    @Override
    public Set<Note> notes() {
        return current().notes;
    }

    @Override
    public boolean hasGap(OffsetRange offsets) {
        return current().notes.stream()
                .anyMatch(note -> note.kind() == Note.Kind.GAP
                        && note.firstOffset() <= offsets.first()
                        && offsets.last() <= note.lastOffset());
    }

    @Override
    public boolean answersFor(long offset, long stretchStart) {
        return offset >= Math.max(stretchStart, current().records.firstKey());
    }

    @Override
    public void forEachHole(OffsetRange range, Consumer<OffsetRange> action) {
        long next = range.first();
        for (long offset : current().records.subMap(next, range.last() + 1).keySet()) {
            if (offset > next) {
                action.accept(new OffsetRange(next, offset - 1));
            }
            next = offset + 1;
        }
        if (next <= range.last()) {
            action.accept(new OffsetRange(next, range.last()));
        }
    }

    @Override
    public Optional<SourcePosition> savedPosition() {
        return current().position;
    }

    @Override
    public void save(SourcePosition position) {
        current().position = Optional.of(position);
    }

    @Override
    public int generation() {
        return generations.size() - 1;
    }

    @Override
    public void startGeneration() {
        generations.add(new Generation());
    }
}
