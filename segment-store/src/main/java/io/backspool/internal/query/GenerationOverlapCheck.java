package io.backspool.internal.query;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Warns where two stores hold the same records under different generation numbers, since a replay then has them twice.
 * It compares the first record that two generations share, which shows a different numbering, and the last few, which
 * show a recreated topic that one store took for the old one.
 */
final class GenerationOverlapCheck {
    private static final int LAST_OFFSETS = 100;

    private final ReadContext context;
    private final ReadBounds bounds;

    /** Where each pair's shared offsets ended when it was last compared, so that a follower does not repeat that. */
    private final Map<List<LogLocation>, Long> compared = new HashMap<>();

    GenerationOverlapCheck(ReadContext context, ReadBounds bounds) {
        this.context = context;
        this.bounds = bounds;
    }

    /** Checks generations that are sorted by name. */
    void check(List<PartitionCopies> generations) throws IOException {
        for (int i = 0; i < generations.size(); i++) {
            PartitionCopies older = generations.get(i);
            for (int j = i + 1;
                    j < generations.size() && generations.get(j).name().isOfSamePartition(older.name());
                    j++) {
                check(older, generations.get(j));
            }
        }
    }

    private void check(PartitionCopies older, PartitionCopies newer) throws IOException {
        for (LogSnapshot one : older.copies()) {
            for (LogSnapshot other : newer.copies()) {
                long from = Math.max(bounds.fromOffset(), Math.max(one.firstOffset(), other.firstOffset()));
                long to = Math.min(bounds.toOffset(), Math.min(one.endOffset(), other.endOffset()));
                if (from < to
                        && !isOfSameStore(one, other)
                        && !Long.valueOf(to).equals(compared.put(List.of(one.location(), other.location()), to))) {
                    Pair pair = new Pair(older, one, newer, other);
                    compare(pair, from, to, 1);
                    compare(pair, Math.max(from, to - LAST_OFFSETS), to, LAST_OFFSETS);
                }
            }
        }
    }

    private record Pair(PartitionCopies older, LogSnapshot one, PartitionCopies newer, LogSnapshot other) {}

    private void compare(Pair pair, long from, long to, int records) throws IOException {
        ReadBounds shared = bounds.withOffsets(from, to);
        try (CrossStoreLookup ones = new CrossStoreLookup(pair.one(), context, shared);
                CrossStoreLookup others = new CrossStoreLookup(pair.other(), context, shared)) {
            long offset = from;
            for (int left = records; left > 0; ) {
                StoredRecord one = ones.atOrAfter(offset);
                StoredRecord other = one == null ? null : others.atOrAfter(one.offset());
                if (one == null || other == null) {
                    return;
                }
                offset = other.offset();
                if (one.offset() == offset) {
                    if (one.fingerprint().equals(other.fingerprint()) && !isInOneStoreTwice(pair, one.fingerprint())) {
                        warn(pair, offset);
                        return;
                    }
                    offset++;
                    left--;
                }
            }
        }
    }

    /** After a truncation or a late discovery, a store's new generation rightly repeats records of its old one. */
    private boolean isInOneStoreTwice(Pair pair, RecordFingerprint record) throws IOException {
        return holds(pair.newer(), pair.one(), record) || holds(pair.older(), pair.other(), record);
    }

    private boolean holds(PartitionCopies generation, LogSnapshot inStoreOf, RecordFingerprint record)
            throws IOException {
        for (LogSnapshot copy : generation.copies()) {
            if (isOfSameStore(copy, inStoreOf)) {
                try (CrossStoreLookup probe = new CrossStoreLookup(copy, context, ReadBounds.ALL)) {
                    StoredRecord held = probe.at(record.offset());
                    return held != null && held.fingerprint().equals(record);
                }
            }
        }
        return false;
    }

    private static boolean isOfSameStore(LogSnapshot one, LogSnapshot other) {
        return one.location().store().equals(other.location().store());
    }

    private void warn(Pair pair, long offset) {
        LogLocation one = pair.one().location();
        LogLocation other = pair.other().location();
        context.warnInexact(
                "generations of " + one.path() + " and " + other.path(),
                String.format(
                        Locale.ROOT,
                        "%s-%d: generation %d in %s and generation %d in %s hold the same records, such as offset %,d,"
                                + " so those come twice. Replay each store by itself.",
                        one.topic(),
                        one.partition(),
                        one.generation(),
                        one.store(),
                        other.generation(),
                        other.store(),
                        offset));
    }
}
