package io.backspool.internal.log;

import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A directory that can be replayed. Thread-safe. */
public interface ArchiveSource {
    /** The directory. */
    Path path();

    /** The partitions that it holds now. */
    List<TopicPartition> partitions() throws IOException;

    /** A partition's generations as they are now, oldest first. There are none if it lacks the partition. */
    List<LogSnapshot> look(TopicPartition partition, Isolation isolation) throws IOException;
}
