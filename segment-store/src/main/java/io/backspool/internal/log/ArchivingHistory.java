package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * How one generation came into its store, and what the store has removed since. A rollback judges by it whether the
 * store can know the state at a time.
 *
 * @param beganMillis when its oldest segment was first appended to; {@link Long#MAX_VALUE} if that is not known
 * @param archivedUpTo the offsets below this one were archived before the time that was asked about
 * @param keepsStart whether it is known to begin where it first did
 * @param compactedUpTo the offset below which a retention policy may have removed single records
 * @param transformed whether any record went through a Connect transform
 */
public record ArchivingHistory(
        long beganMillis, long archivedUpTo, boolean keepsStart, long compactedUpTo, boolean transformed) {
    /** For a broker's directory, which records none of this. */
    public static final ArchivingHistory UNKNOWN = new ArchivingHistory(Long.MAX_VALUE, 0, false, 0, false);

    private static final String START_MEMO = "#start";

    /** Reads the manifest of a generation as it is now. A bucket's catalog counts as the summary found it. */
    public static ArchivingHistory of(PartitionSummary generation, long timeMillis) throws IOException {
        Optional<LogSnapshot> catalog = LogSummary.inBucket(generation);
        if (catalog.isPresent()) {
            return of(catalog.get(), timeMillis);
        }
        if (StoreDirectory.isBrokers(Disk.local(), generation.store())) {
            return UNKNOWN;
        }
        StoreDirectory store = StoreDirectory.open(Disk.local(), generation.store());
        TopicPartition partition = new TopicPartition(generation.topic(), generation.partition());
        try (SegmentCache cache = new SegmentCache()) {
            return of(
                    new LogReader(store.generation(partition, generation.generation()), cache).snapshot(), timeMillis);
        }
    }

    private static ArchivingHistory of(LogSnapshot log, long timeMillis) {
        ManifestState state = log.state();
        // A manifest that was pieced together has neither the true times nor the memos.
        List<Segment> timed = log.manifestWarnings().isEmpty() ? log.segments() : List.of();
        // A policy that removes single records keeps a memo. The store's own start with a #.
        boolean otherPolicy =
                state.memos().keySet().stream().anyMatch(owner -> !owner.startsWith("#") && !owner.equals("compact"));
        return new ArchivingHistory(
                timed.isEmpty() ? Long.MAX_VALUE : orUnknown(timed.get(0).firstAppendMillis()),
                timed.stream()
                        .takeWhile(segment -> orUnknown(segment.lastAppendMillis()) < timeMillis)
                        .mapToLong(segment -> segment.lastOffset() + 1)
                        .max()
                        .orElse(0),
                Long.toString(log.firstOffset()).equals(state.memos().getOrDefault(START_MEMO, "0")),
                otherPolicy ? log.endOffset() : log.compactedUpTo(),
                state.point().transformed());
    }

    /** A reader dates what the manifest does not list yet with 0, although that is the newest of all. */
    private static long orUnknown(long appendMillis) {
        return appendMillis == 0 ? Long.MAX_VALUE : appendMillis;
    }

    /** The offset of a generation's first record, even if that has expired. It is 0 if it is not known. */
    public static long startOffset(ManifestState state) {
        String memo = state.memos().getOrDefault(START_MEMO, "0");
        return memo.matches("\\d{1,18}") ? Long.parseLong(memo) : 0;
    }

    /** The state with a memo of a segment's base offset, if that segment is the generation's first. */
    public static ManifestState notingStart(ManifestState state, long baseOffset) {
        return state.lastOffset() < 0 ? state.withMemo(START_MEMO, Long.toString(baseOffset)) : state;
    }
}
