package io.backspool.internal.log;

import io.backspool.internal.segment.Segment;

/** One entry of a manifest. {@link ManifestEntryFormat} has the bytes. */
sealed interface ManifestEntry {
    /**
     * All that the partition holds, every byte of it durable. It is the first entry, and only the first.
     *
     * @param bootId the boot in which the entries after it were written
     */
    record Snapshot(long bootId, ManifestState state) implements ManifestEntry {}

    /** A segment has grown, or begun. Until a recovery point follows, this is only a hint. */
    record Growth(Segment segment) implements ManifestEntry {}

    /** All that the entries before it describe is durable. */
    record Synced(RecoveryPoint point) implements ManifestEntry {}
}
