package io.backspool.internal.fetch;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.model.Isolation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A served partition at one moment, which all of its consumers share.
 *
 * @param committed the copies as {@code read_committed} sees them; the same list unless one is a broker's
 */
record PartitionView(List<LogCopy> uncommitted, List<LogCopy> committed, PartitionOffsets offsets) {
    static final PartitionView EMPTY = new PartitionView(List.of(), List.of(), new PartitionOffsets(0, 0, 0));

    List<LogCopy> copies(Isolation isolation) {
        return isolation == Isolation.READ_COMMITTED ? committed : uncommitted;
    }

    /** Whether the files of a copy were deleted, which is damage even though it has no offsets. */
    boolean hasDeletedCopy() {
        return uncommitted.stream().anyMatch(copy -> copy.log().isDeleted());
    }

    /** Whether it is all in brokers' directories, which no writer extends. */
    boolean isOfBrokers() {
        return !uncommitted.isEmpty()
                && uncommitted.stream().allMatch(copy -> copy.log().isBrokers());
    }

    static long end(List<LogCopy> copies) {
        return copies.stream().mapToLong(LogCopy::end).max().orElse(0);
    }

    static @Nullable LogCopy copyOf(LogSnapshot log, List<LogCopy> copies) {
        for (LogCopy copy : copies) {
            if (copy.log().location().path().equals(log.location().path())) {
                return copy;
            }
        }
        return null;
    }
}
