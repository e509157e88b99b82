package io.backspool.internal.upload;

import io.backspool.internal.log.BatchCursor;
import io.backspool.internal.log.SegmentCopier;
import io.backspool.internal.remote.BucketKeys;
import io.backspool.internal.remote.BucketPartition;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.model.BackspoolException;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Merges, expires and deletes the objects of one partition. Each change is a catalog write, so any worker may try. */
final class BucketCleaner {
    private static final Logger LOG = LoggerFactory.getLogger(BucketCleaner.class);
    /** How long a replaced object stays for the readers of an older catalog. */
    private static final long RETIRED_MILLIS = Duration.ofHours(1).toMillis();
    /** It waits so much longer, so that several go in one request. */
    private static final long BATCH_MILLIS = Duration.ofMinutes(10).toMillis();

    private static final long SWEEP_MILLIS = Duration.ofDays(1).toMillis();

    private final UploadSession session;
    private final BucketPartition partition;
    private final CatalogRetention retention;

    BucketCleaner(UploadSession session, BucketPartition partition) {
        this.session = session;
        this.partition = partition;
        retention = new CatalogRetention(
                partition,
                session.settings(),
                session.clock(),
                session.bucketContext().cache());
    }

    /** Whether retention or a deletion is due in a catalog. Only a policy that reads records asks the bucket. */
    boolean isDue(Catalog catalog) throws IOException {
        return retention.isDue(catalog) || hasOldRetired(catalog);
    }

    /** Applies the topic's retention policies to each generation. */
    void applyRetention(CatalogEditor editor) throws IOException {
        retention.apply(
                editor,
                step -> LOG.info(
                        "The policy '{}' removed {} records of {} in generation {} from {}, within offsets {} to {}",
                        step.policy(),
                        step.records(),
                        partition.name(),
                        step.generation(),
                        partition.bucket().url(),
                        step.firstOffset(),
                        step.lastOffset()));
    }

    /** Deletes the snapshots that their writer has deleted. */
    void expireBelow(CatalogEditor editor, CatalogGeneration generation, long offset) throws IOException {
        List<Segment> left = generation.segments().stream()
                .filter(segment -> segment.lastOffset() >= offset)
                .toList();
        editor.commit(generation.expiredTo(generation.state().withSegments(left)));
    }

    /** Merges small objects, until none is due or the session is out of time. */
    void merge(CatalogEditor editor) throws IOException {
        for (CatalogGeneration listed : editor.catalog().generations()) {
            CatalogGeneration generation = listed;
            List<Segment> run = MergePolicy.choose(generation.segments(), session.upload());
            while (!run.isEmpty() && !session.isOutOfTime()) {
                generation = generation.with(generation.state().replacing(run, copy(editor, generation, run)));
                editor.commit(generation);
                run = MergePolicy.choose(generation.segments(), session.upload());
            }
        }
    }

    private List<Segment> copy(CatalogEditor editor, CatalogGeneration generation, List<Segment> run)
            throws IOException {
        long from = run.get(0).baseOffset();
        long to = run.get(run.size() - 1).lastOffset() + 1;
        GenerationDirectory staging = session.startCopy(generation.number(), run);
        SegmentCopier copier = session.copier();
        copier.roll(
                from,
                run.stream().mapToLong(Segment::firstAppendMillis).min().orElseThrow(),
                run.stream().mapToLong(Segment::lastAppendMillis).max().orElseThrow());
        try (BatchCursor batches = editor.cursor(session.bucketContext(), generation, from, to)) {
            while (batches.nextBatch()) {
                copier.add(batches, to);
            }
        }
        List<Segment> merged = copier.finish().segments();
        if (Segment.recordsIn(merged) != Segment.recordsIn(run)) {
            throw new BackspoolException("The objects of " + partition.name() + " from offset " + from
                    + " hold other records than their catalog says, and are not merged. Run `backspool verify`.");
        }
        return editor.put(staging, merged);
    }

    private boolean hasOldRetired(Catalog catalog) {
        long now = session.clock().millis();
        return catalog.retired().stream().anyMatch(object -> now - object.millis() >= RETIRED_MILLIS + BATCH_MILLIS);
    }

    /** Deletes the objects that were replaced an hour ago. No later catalog lists one again, so this needs no condition. */
    void deleteRetired(CatalogEditor editor) throws IOException {
        Catalog catalog = editor.catalog();
        if (hasOldRetired(catalog)) {
            long now = session.clock().millis();
            Map<Boolean, List<Catalog.Retired>> byAge = catalog.retired().stream()
                    .collect(Collectors.partitioningBy(object -> now - object.millis() >= RETIRED_MILLIS));
            editor.delete(byAge.getOrDefault(true, List.of()).stream()
                    .map(Catalog.Retired::key)
                    .toList());
            editor.commit(catalog.cleaned(catalog.sweptMillis(), byAge.getOrDefault(false, List.of())));
        }
    }

    /**
     * Once a day, deletes the objects that a crash or a lost race has left unlisted. The catalog write between the listing
     * and the deletion defeats a frozen uploader, which would otherwise go on to publish what has been deleted.
     */
    void sweepOrphans(CatalogEditor editor) throws IOException {
        Catalog catalog = editor.catalog();
        long now = session.clock().millis();
        if (Math.abs(now - catalog.sweptMillis()) >= SWEEP_MILLIS) {
            Set<String> needed = catalog.keys(partition.name());
            List<String> orphans =
                    partition.bucket().storage().list(BucketKeys.segments(partition.name(), catalog.id())).stream()
                            .map(RemoteStorage.Entry::key)
                            .filter(key -> !needed.contains(key))
                            .toList();
            editor.commit(catalog.cleaned(now, catalog.retired()));
            editor.delete(orphans);
            editor.putMarker();
        }
    }
}
