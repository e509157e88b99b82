package io.backspool.internal.log;

import io.backspool.model.Note;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of offsets, kept as ranges that neither overlap nor touch. */
public final class OffsetSet {
    /** The offsets from one, inclusive, to another, exclusive. */
    public record Range(long from, long to) {}

    private final NavigableMap<Long, Long> ends = new TreeMap<>();

    /** The offsets of some ranges. */
    public static OffsetSet of(List<Range> ranges) {
        OffsetSet offsets = new OffsetSet();
        ranges.forEach(range -> offsets.add(range.from(), range.to()));
        return offsets;
    }

    /** The offsets of the notes of one kind. */
    public static OffsetSet noted(List<Note> notes, Note.Kind kind) {
        OffsetSet offsets = new OffsetSet();
        notes.stream()
                .filter(note -> note.kind() == kind)
                .forEach(note -> offsets.add(note.firstOffset(), note.lastOffset() + 1));
        return offsets;
    }

    /** Adds a range, which may be empty. */
    public OffsetSet add(long from, long to) {
        if (from < to) {
            remove(from, to);
            Map.Entry<Long, Long> before = ends.lowerEntry(from);
            Long after = ends.remove(to);
            ends.put(before != null && before.getValue() == from ? before.getKey() : from, after == null ? to : after);
        }
        return this;
    }

    /** Adds all of another set. */
    public OffsetSet add(OffsetSet others) {
        others.ends.forEach(this::add);
        return this;
    }

    /** Removes a range, which may be empty. */
    public OffsetSet remove(long from, long to) {
        if (from < to) {
            splitAt(from);
            splitAt(to);
            ends.subMap(from, to).clear();
        }
        return this;
    }

    /** Removes all of another set. */
    public OffsetSet remove(OffsetSet others) {
        others.ends.forEach(this::remove);
        return this;
    }

    /** Removes all that lies outside a range. */
    public OffsetSet retain(long from, long to) {
        return remove(0, from).remove(Math.max(from, to), Long.MAX_VALUE);
    }

    private void splitAt(long offset) {
        Map.Entry<Long, Long> around = ends.lowerEntry(offset);
        if (around != null && around.getValue() > offset) {
            ends.put(around.getKey(), offset);
            ends.put(offset, around.getValue());
        }
    }

    /** Whether an offset is in the set. */
    public boolean contains(long offset) {
        Map.Entry<Long, Long> around = ends.floorEntry(offset);
        return around != null && offset < around.getValue();
    }

    /** Whether there is no offset in the set. */
    public boolean isEmpty() {
        return ends.isEmpty();
    }

    /** The ranges, lowest first. */
    public List<Range> ranges() {
        return ends.entrySet().stream()
                .map(range -> new Range(range.getKey(), range.getValue()))
                .toList();
    }
}
