package io.backspool.model;

/**
 * A caveat on a range of a partition's offsets. A replay across one warns, and still succeeds. {@code toString} gives
 * it in words. Only the store implements this interface.
 */
public interface Note {
    /** What a note says. */
    enum Kind {
        /** Records are missing here: the source no longer had them, the sink rejected them, or damage took them. */
        GAP,
        /** The sink could not prove that the records from here on continue those before, with none missing between. */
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
