package io.backspool.clusterstate.internal;

import java.time.Instant;
import java.util.Optional;

/**
 * A commit, and how the archive knows of it.
 *
 * @param time when it took effect or, if only a snapshot has it, when that was taken
 * @param deletedAt when Kafka dropped it, if it has
 */
public record GroupPosition(Commit commit, Instant time, Source source, Optional<Instant> deletedAt) {
    /** Where a commit was found. */
    public enum Source {
        /** In a snapshot. */
        SNAPSHOT,
        /** In a store's {@code __consumer_offsets}. */
        ARCHIVE,
        /** In {@code __consumer_offsets} in a broker's directory. */
        BROKER
    }

    GroupPosition deleted(Instant when) {
        return new GroupPosition(commit, time, source, Optional.of(when));
    }
}
