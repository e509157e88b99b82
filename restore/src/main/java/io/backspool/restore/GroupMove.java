package io.backspool.restore;

import java.util.Map;
import java.util.OptionalLong;

/**
 * Where a restore sets one consumer group in one partition: at the first restored record that it had not read.
 *
 * @param topic the archived topic
 * @param oldOffset what the group had committed there
 * @param newTopic the target
 * @param unread how many restored records the group has yet to read
 * @param replaced the commit that the group had in the target when the plan was made, if any
 * @param caveats those that apply, each with an old offset
 */
public record GroupMove(
        String group,
        String topic,
        int partition,
        long oldOffset,
        String newTopic,
        long newOffset,
        long unread,
        OptionalLong replaced,
        Map<Caveat, Long> caveats) {
    /** A warning about a group's new position, which does not stop the restore. */
    public enum Caveat {
        /** The archive starts at this offset, so the group loses any records from its position up to there. */
        ARCHIVE_STARTS_LATER,
        /** The selection starts at this offset, so the group loses any records from its position up to there. */
        SELECTION_STARTS_LATER,
        /** The archive has a gap at this offset, among the records that the group had not read. */
        GAP_AHEAD,
        /** The archive ends at this offset, so the group had read records that are not restored. */
        PAST_ARCHIVE_END,
        /** The window or the limit ends at this offset, with the same result. */
        PAST_SELECTION_END
    }
}
