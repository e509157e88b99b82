package io.backspool.connect.internal;

import java.io.IOException;

/**
 * What a {@link SinkOffsetTracker} tells and asks the {@link TopicIdTracker} of its partition. The defaults are those of
 * a connector that has no way to learn topic IDs.
 */
interface SourceIdentity {
    SourceIdentity UNKNOWN = new SourceIdentity() {};

    /** Whether the generation is known to be the first of its topic's ID. */
    default boolean beginsTopic() throws IOException {
        return false;
    }

    /** Records above this offset may be from a topic with another ID. */
    default long confirmedOffset() {
        return Long.MAX_VALUE;
    }

    default void checkStarted() {}

    /** Says that a check has found no change, and whether any record has agreed. */
    default void checkPassed(boolean agreed) {}

    /** Says that a check has found a change, and that the source is about to be read from its start. */
    default void comparisonStarted() {}

    /**
     * Says that a comparison has started a generation, which has no record yet.
     *
     * @param truncated whether the source's earlier records were taken for those of the generation before
     */
    default void generationStarted(boolean truncated) throws IOException {}
}
