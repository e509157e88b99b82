package io.backspool.clusterstate.internal.history;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One group's commits in one topic, by partition. A million commits take a dozen megabytes this way. Immutable. */
final class GroupOffsets {
    /** The offset of a partition with no commit. */
    static final long NONE = -1;

    static final GroupOffsets EMPTY = new Builder().build();

    private final long[] offsets;
    private final @Nullable String[] metadata;
    private final long readAt;

    private GroupOffsets(long[] offsets, @Nullable String[] metadata, long readAt) {
        this.offsets = offsets;
        this.metadata = metadata;
        this.readAt = readAt;
    }

    /** One more than the highest partition that has a commit. */
    int size() {
        return offsets.length;
    }

    long offset(int partition) {
        return partition < offsets.length ? offsets[partition] : NONE;
    }

    String metadata(int partition) {
        return partition < metadata.length ? Objects.requireNonNullElse(metadata[partition], "") : "";
    }

    /** When the commits were read, or {@link ReadTimes#NOW} if that was together with their topic's offsets. */
    long readAt() {
        return readAt;
    }

    /** The same commits, kept from a topic that was read at the given time. */
    GroupOffsets keptFrom(long topicTime) {
        return readAt == ReadTimes.NOW ? new GroupOffsets(offsets, metadata, topicTime) : this;
    }

    Builder toBuilder() {
        Builder builder = new Builder();
        builder.offsets = offsets.clone();
        builder.metadata = metadata.clone();
        return builder;
    }

    static final class Builder {
        private long[] offsets = new long[0];
        private @Nullable String[] metadata = new String[0];
        long readAt = ReadTimes.NOW;

        /** Sets a commit, or removes it if the offset is {@link #NONE}. */
        void set(int partition, long offset, String text) {
            int size = offsets.length;
            if (partition >= size) {
                offsets = Arrays.copyOf(offsets, Math.max(partition + 1, 2 * size));
                Arrays.fill(offsets, size, offsets.length, NONE);
                metadata = Arrays.copyOf(metadata, offsets.length);
            }
            offsets[partition] = offset;
            metadata[partition] = text;
        }

        /** Ends the builder's use. */
        GroupOffsets build() {
            int size = offsets.length;
            while (size > 0 && offsets[size - 1] == NONE) {
                size--;
            }
            return size == offsets.length
                    ? new GroupOffsets(offsets, metadata, readAt)
                    : new GroupOffsets(Arrays.copyOf(offsets, size), Arrays.copyOf(metadata, size), readAt);
        }
    }
}
