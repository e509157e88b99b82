package io.backspool.internal.log;

import io.backspool.internal.segment.DamagedRange;
import io.backspool.model.Note;
import java.util.Locale;

/** A note as the manifest keeps it. */
public record ManifestNote(Kind kind, long firstOffset, long lastOffset) implements Note {
    /** The note in words. */
    @Override
    public String toString() {
        if (lastOffset == DamagedRange.LAST_DELETED_OFFSET) {
            return "a gap in place of all its records (its files were deleted)";
        }
        String offsets = firstOffset == lastOffset
                ? String.format(Locale.ROOT, "offset %,d", firstOffset)
                : String.format(Locale.ROOT, "offsets %,d to %,d", firstOffset, lastOffset);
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
