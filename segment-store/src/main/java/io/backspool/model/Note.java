package io.backspool.model;

import java.util.Locale;

/**
 * A caveat on a range of a partition's offsets. A replay across one warns, and still succeeds.
 *
 * @param kind what is the matter
 * @param firstOffset the first offset concerned
 * @param lastOffset the last offset concerned
 */
public record Note(Kind kind, long firstOffset, long lastOffset) {
    /** What a note says. */
    public enum Kind {
        /** The records are missing: the source no longer had them, or damage took them. */
        GAP,
        /** The sink could not prove that the records from here on come from the same topic as those before. */
        UNVERIFIED_JOIN,
        /** The records may belong to the next generation. */
        DOUBTFUL
    }

    /** The note in words. */
    @Override
    public String toString() {
        String offsets = firstOffset == lastOffset
                ? String.format(Locale.ROOT, "offset %,d", firstOffset)
                : String.format(Locale.ROOT, "offsets %,d to %,d", firstOffset, lastOffset);
        return switch (kind) {
            case GAP -> "a gap at " + offsets + " (the source no longer had them, or damage took them)";
            case UNVERIFIED_JOIN -> "an unverified join at " + offsets + " (the topic may have been recreated there)";
            case DOUBTFUL -> "doubtful records at " + offsets + " (they may belong to the next generation)";
        };
    }
}
