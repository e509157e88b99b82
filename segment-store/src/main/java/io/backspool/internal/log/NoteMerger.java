package io.backspool.internal.log;

import io.backspool.internal.segment.DamagedRange;
import io.backspool.model.Note;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Keeps a generation's notes few, since each change rewrites them all. A noted offset always stays noted. */
public final class NoteMerger {
    /** The most notes that a generation keeps. */
    public static final int MAX_NOTES = 1_000;

    private NoteMerger() {}

    /**
     * Merges notes of one kind that touch, and then ever more distant ones until at most {@link #MAX_NOTES} are left.
     */
    public static List<Note> merge(List<Note> notes) {
        List<Note> merged = notes.stream()
                .sorted(Comparator.comparingLong(Note::firstOffset))
                .toList();
        long distance = 1;
        do {
            merged = mergeWithin(distance, merged);
            distance = distance > Long.MAX_VALUE / 2 ? Long.MAX_VALUE : 2 * distance;
        } while (merged.size() > MAX_NOTES);
        return merged;
    }

    /** Whether this is the gap of a deleted partition, which the store narrows at the first append. */
    public static boolean isProvisional(Note note) {
        return note.lastOffset() == DamagedRange.LAST_DELETED_OFFSET;
    }

    /** Bounds the memory of a list that is still being filled. */
    public static void limit(List<Note> notes) {
        if (notes.size() > 10 * MAX_NOTES) {
            List<Note> merged = merge(notes);
            notes.clear();
            notes.addAll(merged);
        }
    }

    private static List<Note> mergeWithin(long distance, List<Note> ascending) {
        List<Note> merged = new ArrayList<>();
        Map<Note.Kind, Integer> newest = new EnumMap<>(Note.Kind.class);
        for (Note note : ascending) {
            Integer index = newest.get(note.kind());
            if (isProvisional(note)) {
                merged.add(note);
            } else if (index != null && note.firstOffset() - merged.get(index).lastOffset() <= distance) {
                Note before = merged.get(index);
                long last = Math.max(before.lastOffset(), note.lastOffset());
                merged.set(index, new ManifestNote(note.kind(), before.firstOffset(), last));
            } else {
                newest.put(note.kind(), merged.size());
                merged.add(note);
            }
        }
        return merged;
    }
}
