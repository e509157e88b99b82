package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Finds the logs that a manifest lists and that are missing or cut short, for a status check. It reads none. */
public final class MissingLogs {
    private MissingLogs() {}

    /** Those of one generation. A broker's directory has no manifest, and so has none. */
    public static List<Path> of(PartitionSummary generation) throws IOException {
        List<Path> missing = new ArrayList<>();
        if (StoreDirectory.isBrokers(Disk.local(), generation.store())) {
            return missing;
        }
        GenerationDirectory directory = StoreDirectory.open(Disk.local(), generation.store())
                .generation(new TopicPartition(generation.topic(), generation.partition()), generation.generation());
        try (SegmentCache cache = new SegmentCache()) {
            LogReader log = new LogReader(directory, cache);
            for (Segment segment : log.snapshot().segments()) {
                // Retention takes a segment off the list before it deletes its files.
                if (!log.isComplete(segment) && log.lists(segment)) {
                    missing.add(directory.log(segment));
                }
            }
        }
        return missing;
    }
}
