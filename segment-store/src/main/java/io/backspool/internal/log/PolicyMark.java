package io.backspool.internal.log;

import java.io.IOException;

/** What a generation's manifest shows of its retention policy, so that the store's budget spares compacted topics. */
public enum PolicyMark {
    /** A writer has had it under {@code compact}. */
    COMPACTED,
    /** It has records from before its manifest was lost, and with it any mark. */
    LOST,
    /** It has records from the first release, which left no mark until it had compacted. */
    UNMARKED,
    /** As {@link #UNMARKED}, but a writer has since archived it under other policies. */
    ADOPTED,
    /** No writer has had it under {@code compact}. */
    NONE;

    /** The policy's own memo comes only with its first compaction. */
    private static final String COMPACT_MEMO = "#compact";

    private static final String LOST_MEMO = "#rebuilt";
    private static final String UNMARKED_MEMO = "#unmarked";
    private static final String ADOPTED_MEMO = "#adopted";

    /** What a state shows. */
    public static PolicyMark of(ManifestState state) {
        if (state.memos().containsKey("compact") || state.memos().containsKey(COMPACT_MEMO)) {
            return COMPACTED;
        }
        if (holdsRecordsUpTo(state, LOST_MEMO)) {
            return LOST;
        }
        if (state.memos().containsKey(ADOPTED_MEMO)) {
            return ADOPTED;
        }
        return holdsRecordsUpTo(state, UNMARKED_MEMO) ? UNMARKED : NONE;
    }

    private static boolean holdsRecordsUpTo(ManifestState state, String memo) {
        try {
            return state.firstOffset() <= Long.parseLong(state.memos().getOrDefault(memo, "-1"));
        } catch (NumberFormatException e) {
            return true;
        }
    }

    /** A state that was pieced together from the logs, with a memo of that. */
    static ManifestState notingLoss(ManifestState state) {
        return noting(state, LOST_MEMO);
    }

    /** A manifest's state, with a memo if the first release wrote it, which the next manifest would no longer show. */
    static ManifestState notingRelease(ManifestState state) {
        return ManifestRevision.of(state) == 0 ? noting(state, UNMARKED_MEMO) : state;
    }

    private static ManifestState noting(ManifestState state, String memo) {
        return state.segments().isEmpty() ? state : state.withMemo(memo, Long.toString(state.lastOffset()));
    }

    /**
     * Tells the budget of any other writer, which has other settings, what these settings say of the topic.
     *
     * @param archives whether they are the topic's lasting settings, as those of a one-off tool are not
     */
    static void save(LogWriter log, boolean compacts, boolean archives) throws IOException {
        PolicyMark mark = of(log.state());
        if (compacts && mark != COMPACTED) {
            log.saveMemo(COMPACT_MEMO, "");
        } else if (archives && mark == UNMARKED) {
            log.saveMemo(ADOPTED_MEMO, "");
        }
    }
}
