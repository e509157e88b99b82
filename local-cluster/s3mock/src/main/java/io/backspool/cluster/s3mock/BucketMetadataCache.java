package io.backspool.cluster.s3mock;

import com.adobe.testing.s3mock.store.BucketMetadata;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The JSON mapper of S3Mock's stores, which keeps each bucket's table of keys in memory. S3Mock would parse the whole
 * table several times at each request, under a lock, and rewrite it for each new key.
 */
final class BucketMetadataCache extends ObjectMapper {
    private final Map<File, BucketMetadata> buckets = new ConcurrentHashMap<>();

    BucketMetadataCache(ObjectMapper configured) {
        super(configured);
    }

    @Override
    public <T> T readValue(File file, Class<T> type) throws IOException {
        BucketMetadata bucket = buckets.get(file);
        return bucket == null ? super.readValue(file, type) : type.cast(bucket);
    }

    @Override
    public void writeValue(File file, Object value) throws IOException {
        if (!(value instanceof BucketMetadata bucket)) {
            super.writeValue(file, value);
        } else if (!bucket.equals(buckets.get(file))) {
            // The file's existence is what makes the bucket exist.
            super.writeValue(file, value);
            buckets.put(file, shareable(bucket));
        }
    }

    /** S3Mock changes the table in place, while other requests list it. */
    private static BucketMetadata shareable(BucketMetadata bucket) {
        return new BucketMetadata(
                bucket.name(),
                bucket.creationDate(),
                bucket.versioningConfiguration(),
                bucket.objectLockConfiguration(),
                bucket.bucketLifecycleConfiguration(),
                bucket.objectOwnership(),
                bucket.path(),
                bucket.bucketRegion(),
                bucket.bucketInfo(),
                bucket.locationInfo(),
                new ConcurrentHashMap<>(bucket.objects()));
    }
}
