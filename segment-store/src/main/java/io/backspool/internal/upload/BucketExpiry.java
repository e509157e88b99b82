package io.backspool.internal.upload;

import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.remote.BucketPartition;
import io.backspool.internal.remote.BucketSource;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Removal;
import java.io.IOException;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Retention on some of a bucket's topics, once and with no store. A later upload deletes the objects that it retires. */
public record BucketExpiry(
        BucketAddress address, StoreSettings settings, Predicate<String> topics, InstantSource clock) {
    /** Reports each step: once it is done, or else as a plan. */
    public void run(boolean executes, Consumer<Removal> steps) throws IOException {
        try (BucketSource source = BucketSource.open(address);
                SegmentCache cache = new SegmentCache()) {
            if (executes) {
                BucketCheck.run(source.bucket());
            }
            for (TopicPartition name : source.partitions()) {
                if (!LocalGeneration.isSnapshots(name) && topics.test(name.topic())) {
                    BucketPartition partition = new BucketPartition(source.bucket(), name);
                    run(
                            new CatalogRetention(partition, settings.forTopic(name.topic()), clock, cache),
                            executes,
                            steps);
                }
            }
        }
    }

    private void run(CatalogRetention retention, boolean executes, Consumer<Removal> steps) throws IOException {
        RaceRetry.run(isFirst -> {
            BucketPartition.Version version = retention.partition().read();
            Catalog catalog = version.catalog();
            // One that is lost lists nothing that could expire.
            if (catalog != null && executes) {
                retention.apply(new CatalogEditor(retention.partition(), clock, version), steps);
            } else if (catalog != null) {
                retention.plan(catalog, steps);
            }
            return version;
        });
    }
}
