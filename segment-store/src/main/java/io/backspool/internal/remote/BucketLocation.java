package io.backspool.internal.remote;

import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.Segment;
import java.nio.file.Path;

/**
 * Where one generation of a partition lies in a bucket.
 *
 * @param prefix that of its objects' keys
 * @param whyMissing what has become of its catalog, if that is lost
 */
record BucketLocation(Path store, TopicPartition name, int generation, String prefix, String whyMissing)
        implements LogLocation {
    @Override
    public Path path() {
        return store.resolve(prefix);
    }

    @Override
    public String topic() {
        return name.topic();
    }

    @Override
    public int partition() {
        return name.partition();
    }

    @Override
    public Path log(Segment segment) {
        return path().resolve(BucketKeys.logName(segment));
    }

    @Override
    public Path index(Segment segment, String suffix) {
        return path().resolve(BucketKeys.indexesName(segment));
    }

    @Override
    public String damageAdvice() {
        return "A second download was no better. Put back an earlier version of the object, or replay with"
                + " --skip-damaged.";
    }

    @Override
    public String missingAdvice() {
        return "Put back an earlier version of it, or give the partition up by deleting all under "
                + store.resolve(BucketKeys.CATALOGS + name) + "/, "
                + store.resolve(BucketKeys.markers(name)) + "/ and " + store.resolve(BucketKeys.SEGMENTS + name)
                + "/.";
    }

    @Override
    public String toString() {
        return LogLocation.name(topic(), partition(), generation);
    }
}
