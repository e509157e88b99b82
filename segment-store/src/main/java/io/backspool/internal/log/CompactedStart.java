package io.backspool.internal.log;

/**
 * The memo by which a reader tells compaction from retention at a log's start. Both can drop the oldest segments, but
 * only retention loses records that a consumer needs.
 *
 * <pre>
 * memo := fromOffset " " firstOffset
 * </pre>
 *
 * <p>Rewrites have left nothing of the offsets between the two. The memo counts only while the log starts at the second,
 * so any deletion voids it, even by a release that does not know it.
 */
final class CompactedStart {
    private static final String MEMO = "#emptied";

    private CompactedStart() {}

    /** The state after a rewrite, with a memo if that has moved the start. */
    static ManifestState noting(ManifestState before, ManifestState after) {
        return after.firstOffset() > before.firstOffset()
                ? after.withMemo(MEMO, retainedFrom(before) + " " + after.firstOffset())
                : after;
    }

    static long retainedFrom(ManifestState state) {
        long first = state.firstOffset();
        String[] offsets = state.memos().getOrDefault(MEMO, "").split(" ", -1);
        try {
            return offsets.length == 2 && Long.parseLong(offsets[1]) == first ? Long.parseLong(offsets[0]) : first;
        } catch (NumberFormatException e) {
            return first;
        }
    }
}
