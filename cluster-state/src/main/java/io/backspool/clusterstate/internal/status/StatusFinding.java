package io.backspool.clusterstate.internal.status;

import java.util.Optional;
import java.util.OptionalInt;

/** One reason why an archive is not current and complete, or one warning. The message is a sentence or two. */
public record StatusFinding(Kind kind, Optional<String> topic, OptionalInt partition, String message) {
    /** What it is about. */
    public enum Kind {
        /** The cluster, or a partition of it, does not answer. */
        UNREACHABLE,
        /** A topic or partition is not in the archive. */
        NOT_ARCHIVED,
        /** A topic is not in the cluster. */
        NOT_IN_CLUSTER,
        /** The archive is behind. */
        LAG,
        /** A store's bucket is behind it, or disagrees with it. */
        UPLOAD,
        /** A transaction holds records back. */
        OPEN_TRANSACTION,
        /** The cluster has deleted offsets that the archive had not reached. */
        LOST,
        /** The cluster has records before the archive's first, or between those of two stores. */
        MISSING_RECORDS,
        /** The archive notes a gap. */
        GAP,
        /** The archive notes an unverified join. */
        UNVERIFIED_JOIN,
        /** The archive notes doubtful records. */
        DOUBTFUL,
        /** The topic is not the one that was archived. */
        RECREATED,
        /** Files of the archive are missing or damaged. */
        DAMAGE,
        /** There is no recent snapshot. */
        SNAPSHOT
    }

    static StatusFinding of(Kind kind, String message) {
        return new StatusFinding(kind, Optional.empty(), OptionalInt.empty(), message);
    }

    static StatusFinding of(Kind kind, String topic, String message) {
        return new StatusFinding(kind, Optional.of(topic), OptionalInt.empty(), message);
    }
}
