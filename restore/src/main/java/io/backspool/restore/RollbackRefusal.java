package io.backspool.restore;

/**
 * One reason why a rollback was refused, from {@link RollbackRefusedException#refusals}.
 *
 * @param explanation what was found and where, in a sentence or two for people
 */
public record RollbackRefusal(Reason reason, String explanation) {
    /** What stands in the way. A later release may add reasons. */
    public enum Reason {
        /** The cluster has no such topic. */
        NO_TOPIC(false),
        /** The topic is not compacted, or only Kafka writes to it. */
        NOT_COMPACTED(false),
        /** The topic is not the one that was archived: it was recreated or truncated, or is another cluster's. */
        OTHER_TOPIC(false),
        /** The topic has committed records past the archive's end. */
        ARCHIVE_BEHIND(false),
        /** A store has left records to its bucket, and no store that is read has them. */
        REMOTE_ONLY(false),
        /** A transaction is open, so the present state is not settled. */
        OPEN_TRANSACTION(false),
        /** The topic has been written to since the plan. */
        CONCURRENT_WRITER(false),
        /** The topic would reject a record for its size. */
        RECORD_TOO_LARGE(false),
        /** The time has not come yet. */
        TIME_IN_FUTURE(true),
        /** No record is dated before the time, so every key looks new. */
        TIME_BEFORE_FIRST_RECORD(true),
        /** The archived records went through Connect's transforms. */
        TRANSFORMED(true),
        /** The topic may have been recreated or truncated since the time. */
        NEW_GENERATION(true),
        /** The archive has a gap, or another note. */
        GAP(true),
        /** The archive lacks offsets that may have held part of the state. */
        MISSING_OFFSETS(true),
        /** The store has been compacted past the time. */
        STORE_COMPACTED(true),
        /** A record that may be part of the state has no timestamp. */
        NO_TIMESTAMP(true);

        private final boolean forceable;

        Reason(boolean forceable) {
            this.forceable = forceable;
        }

        /** Whether {@link RollbackRequest#force} lifts it. */
        public boolean isForceable() {
            return forceable;
        }
    }
}
