package io.backspool.internal.log;

import io.backspool.internal.segment.DamagedRange;
import io.backspool.model.Note;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A note as the manifest keeps it. */
public record ManifestNote(Kind kind, long firstOffset, long lastOffset) implements Note {
    private static final int MAX_NAMED = 5;

    /** A generation's notes in words, with one phrase for each kind, since there may be a thousand. */
    public static List<String> summarize(Collection<Note> notes) {
        List<String> phrases = new ArrayList<>();
        Map<Kind, List<Note>> byKind = new EnumMap<>(Kind.class);
        for (Note note : notes) {
            if (note.lastOffset() == DamagedRange.LAST_DELETED_OFFSET) {
                phrases.add(note.toString());
            } else {
                byKind.computeIfAbsent(note.kind(), kind -> new ArrayList<>()).add(note);
            }
        }
        byKind.forEach((kind, alike) -> phrases.add(describe(kind, places(alike))));
        return phrases;
    }

    private static String places(List<Note> notes) {
        return notes.stream().limit(MAX_NAMED).map(ManifestNote::offsets).collect(Collectors.joining(", at "))
                + (notes.size() > MAX_NAMED
                        ? String.format(
                                Locale.ROOT, " and at %,d more that `backspool ls` lists", notes.size() - MAX_NAMED)
                        : "");
    }

    /** The note in words. */
    @Override
    public String toString() {
        return lastOffset == DamagedRange.LAST_DELETED_OFFSET
                ? "a gap in place of all its records (its files were deleted)"
                : describe(kind, offsets(this));
    }

    private static String offsets(Note note) {
        return note.firstOffset() == note.lastOffset()
                ? String.format(Locale.ROOT, "offset %,d", note.firstOffset())
                : String.format(Locale.ROOT, "offsets %,d to %,d", note.firstOffset(), note.lastOffset());
    }

    private static String describe(Kind kind, String offsets) {
        return switch (kind) {
            case GAP ->
                "a gap at " + offsets + " (the source no longer had them, the sink rejected them, or damage took them)";
            case UNVERIFIED_JOIN ->
                "an unverified join at " + offsets
                        + " (records may be missing, or the topic may have been recreated there)";
            case DOUBTFUL -> "doubtful records at " + offsets + " (they may belong to the next generation)";
        };
    }
}
