package io.backspool.internal.remote;

import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.segment.Segment;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One life of a partition in a {@link Catalog}.
 *
 * @param state its segments and notes, its last record, and the last that a worker saw to agree with the source
 * @param label its topic's ID, if any worker has learnt that
 */
public record CatalogGeneration(
        int number, ManifestState state, @Nullable TopicIdLabel label, Coverage progress) {
    /**
     * How far the workers have come.
     *
     * @param nextOffset the offset up to which they have read the topic, filtered records included
     * @param judgedBelow the records below this offset are known to be of this life, or else noted as doubtful
     * @param endedAt the lowest offset at which any store has ended this life, or {@link Long#MAX_VALUE}
     * @param expiredBelow retention has deleted the records below this offset, and none is uploaded again
     * @param covered the offsets at which nothing is missing. A hole between records proves nothing by itself.
     */
    public record Coverage(long nextOffset, long judgedBelow, long endedAt, long expiredBelow, List<Range> covered) {}

    /** A generation with no record. */
    public static CatalogGeneration empty(int number) {
        return new CatalogGeneration(
                number, ManifestState.EMPTY, null, new Coverage(0, 0, Long.MAX_VALUE, 0, List.of()));
    }

    /** Its segments, oldest first. */
    public List<Segment> segments() {
        return state.segments();
    }

    /** The offset after its last record, even if that has expired. */
    public long endOffset() {
        return state.lastOffset() + 1;
    }

    /** Its topic's ID. */
    public Optional<String> topicId() {
        return Optional.ofNullable(label).map(TopicIdLabel::id);
    }

    /** This generation with other segments or notes. */
    public CatalogGeneration with(ManifestState changed) {
        return new CatalogGeneration(number, changed.withNextBase(changed.lastOffset() + 1), label, progress);
    }

    /** This generation with the state that is left when retention has deleted its oldest segments. */
    public CatalogGeneration expiredTo(ManifestState left) {
        if (left.segments().size() == segments().size()) {
            return with(left);
        }
        long start =
                segments().get(segments().size() - left.segments().size() - 1).lastOffset() + 1;
        return new CatalogGeneration(
                number,
                left.withNotes(left.notes().stream()
                        .filter(note -> note.lastOffset() >= start)
                        .toList()),
                label,
                new Coverage(progress.nextOffset, progress.judgedBelow, progress.endedAt, start, progress.covered));
    }
}
