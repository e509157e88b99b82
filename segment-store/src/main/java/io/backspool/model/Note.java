package io.backspool.model;

/**
 * A caveat on a range of a partition's offsets. A replay across one warns, and still succeeds. {@code toString} gives
 * it in words. Only the store implements this interface.
 */
public interface Note {
    /** What a note says. */
    enum Kind {
        /** The records are missing: the source no longer had them, or damage took them. */
        GAP,
        /** The sink could not prove that the records from here on come from the same topic as those before. */
        UNVERIFIED_JOIN,
        /** The records may belong to the next generation. */
        DOUBTFUL
    }

    /** What is the matter. */
    Kind kind();

    /** The first offset concerned. */
    long firstOffset();

    /** The last offset concerned. */
    long lastOffset();
}
