package io.backspool.internal.log;

import io.backspool.internal.config.BucketPath;
import io.backspool.internal.io.Disk;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.PartitionSummary;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the logs that a manifest lists and that are missing or cut short, for a status check. It reads none. */
public final class MissingLogs {
    /** The size of each object of a bucket, by its URL. */
    private final Map<Path, Map<String, Long>> listings = new HashMap<>();

    /** Those of one generation. A broker's directory has no manifest, and so has none. A bucket is listed once, so all
     * summaries must be older than the first call. */
    public List<Path> of(PartitionSummary generation) throws IOException {
        if (generation.store() instanceof BucketPath bucket) {
            return of(bucket, LogSummary.inBucket(generation).orElseThrow());
        }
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

    /** An object that was replaced since the catalog was read stays for a while, so it is still listed. */
    private List<Path> of(BucketPath bucket, LogSnapshot log) throws IOException {
        Map<String, Long> sizes = sizes(bucket);
        return log.segments().stream()
                .filter(segment ->
                        sizes.getOrDefault(log.location().log(segment).toString(), -1L) < segment.logBytes())
                .map(log.location()::log)
                .toList();
    }

    private Map<String, Long> sizes(BucketPath bucket) throws IOException {
        Map<String, Long> sizes = listings.get(bucket);
        if (sizes == null) {
            sizes = new HashMap<>();
            try (RemoteStorage storage = bucket.address().open()) {
                for (RemoteStorage.Entry object : storage.list("segments/")) {
                    sizes.put(bucket.resolve(object.key()).toString(), object.sizeBytes());
                }
            }
            listings.put(bucket, sizes);
        }
        return sizes;
    }
}
