package io.backspool.internal.log;

import io.backspool.model.Isolation;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** What the query planner reads partitions from: a store, a bucket, or a broker's log directory. Thread-safe. */
public interface ArchiveSource extends Closeable {
    /** The directory, or the bucket. */
    Path path();

    /** The partitions that it holds now. */
    List<TopicPartition> partitions() throws IOException;

    /** Says that these partitions' snapshots are about to be asked for. */
    default void prefetch(Collection<TopicPartition> partitions) throws IOException {}

    /** Makes the next snapshots of a partition newer than this call, where they may otherwise be a moment old. */
    default void refresh(TopicPartition partition) {}

    /** A partition's generations as they are now, oldest first. There are none if it lacks the partition. */
    List<LogSnapshot> snapshots(TopicPartition partition, Isolation isolation) throws IOException;

    /** A partition's newest generation, if the source can tell cheaply that nothing but appends has followed. */
    default Optional<ReusableSnapshot> reusable(TopicPartition partition) throws IOException {
        return Optional.empty();
    }

    @Override
    default void close() throws IOException {}

    /**
     * A snapshot that lookups may use again.
     *
     * @param onlyAppended whether nothing but appends has happened since it was taken
     */
    record ReusableSnapshot(LogSnapshot snapshot, BooleanSupplier onlyAppended) {}
}
