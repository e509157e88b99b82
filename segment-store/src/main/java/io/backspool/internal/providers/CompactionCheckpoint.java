package io.backspool.internal.providers;

import io.backspool.spi.SegmentInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The cleaner checkpoint that {@link CompactRetentionPolicy} keeps between passes, in its memo. As text: {@code cleanOffset
 * goalOffset (firstOffset lastOffset compactedMillis)*}.
 *
 * @param cleanOffset no key occurs twice below this offset
 * @param goalOffset where the latest pass was to end; work is unfinished while the clean offset is lower
 * @param tombstones where the tombstones below the clean offset lie, oldest first
 */
record CompactionCheckpoint(long cleanOffset, long goalOffset, List<TombstoneRange> tombstones) {
    static final CompactionCheckpoint NONE = new CompactionCheckpoint(0, 0, List.of());

    // With numbers of any length, this many fit into the 8,192 characters of a memo.
    private static final int MAX_RANGES = 128;

    /** Reads a checkpoint. A malformed one counts as none: starting again costs time, but never a record. */
    static CompactionCheckpoint parse(String text) {
        long[] numbers;
        try {
            numbers = Arrays.stream(text.split(" ", -1))
                    .mapToLong(Long::parseLong)
                    .toArray();
        } catch (NumberFormatException e) {
            return NONE;
        }
        if (numbers.length % 3 != 2) {
            return NONE;
        }
        List<TombstoneRange> tombstones = new ArrayList<>();
        for (int i = 2; i < numbers.length; i += 3) {
            tombstones.add(new TombstoneRange(numbers[i], numbers[i + 1], numbers[i + 2]));
        }
        return new CompactionCheckpoint(numbers[0], numbers[1], List.copyOf(tombstones));
    }

    String text() {
        return cleanOffset + " " + goalOffset
                + tombstones.stream()
                        .map(range ->
                                " " + range.firstOffset() + " " + range.lastOffset() + " " + range.compactedMillis())
                        .collect(Collectors.joining());
    }

    boolean unfinished() {
        return cleanOffset < goalOffset;
    }

    /** The oldest ranges, as far as they were compacted at or before a time. */
    List<TombstoneRange> compactedBy(long millis) {
        return tombstones.stream()
                .takeWhile(range -> range.compactedMillis() <= millis)
                .toList();
    }

    CompactionCheckpoint withoutOldest(int count) {
        return new CompactionCheckpoint(cleanOffset, goalOffset, tombstones.subList(count, tombstones.size()));
    }

    /** The checkpoint after a pass that got to {@code reached} of {@code limit}, and may have found tombstones on the way. */
    CompactionCheckpoint advanced(long reached, long limit, Optional<TombstoneRange> found) {
        List<TombstoneRange> ranges = new ArrayList<>(tombstones);
        found.ifPresent(ranges::add);
        if (ranges.size() > MAX_RANGES) {
            // Joining where the times lie closest spreads the delay evenly. The oldest range is never put off.
            int at = IntStream.range(1, ranges.size() - 1)
                    .boxed()
                    .min(Comparator.comparingLong(i -> ranges.get(i + 1).compactedMillis()
                            - ranges.get(i - 1).compactedMillis()))
                    .orElseThrow();
            TombstoneRange later = ranges.remove(at + 1);
            ranges.set(at, ranges.get(at).through(later));
        }
        return new CompactionCheckpoint(reached, limit, List.copyOf(ranges));
    }

    /** An inclusive offset range with tombstones, and when it was first compacted. */
    record TombstoneRange(long firstOffset, long lastOffset, long compactedMillis) {
        /** One range for this and a later one. It takes the later time, because a tombstone may go late but never early. */
        TombstoneRange through(TombstoneRange later) {
            return new TombstoneRange(firstOffset, later.lastOffset, Math.max(compactedMillis, later.compactedMillis));
        }

        boolean overlaps(SegmentInfo segment) {
            return segment.baseOffset() <= lastOffset && segment.lastOffset() >= firstOffset;
        }
    }
}
