package io.backspool.restore;

import java.time.Instant;

/**
 * A commit of a selected consumer group that a restore does not carry over.
 *
 * @param topic the archived topic
 * @param time when it was recorded; for {@link Reason#DELETED}, when it was deleted
 */
public record SkippedCommit(String group, String topic, int partition, long offset, Reason reason, Instant time) {
    /** Why a commit is not carried over. */
    public enum Reason {
        /** The partition is not selected, or the target has no such partition. */
        NOT_RESTORED,
        /** Kafka had deleted the commit, with its topic or its group, or because it expired. */
        DELETED,
        /** The group had no commit there at the snapshot that the restore goes by, and made this one later. */
        AFTER_SNAPSHOT,
        /** The group is that of the connector which archived {@code __consumer_offsets}. */
        ARCHIVING_CONNECTOR
    }
}
