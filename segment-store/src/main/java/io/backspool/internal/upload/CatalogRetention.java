package io.backspool.internal.upload;

import io.backspool.internal.cleaner.RetentionEnforcer;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.remote.BucketPartition;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Removal;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A topic's retention policies, on one partition of a bucket. Only a policy that reads records asks for an object. */
record CatalogRetention(BucketPartition partition, TopicSettings settings, InstantSource clock, SegmentCache cache) {
    /** Whether {@link #apply} would change a catalog. */
    boolean isDue(Catalog catalog) throws IOException {
        for (CatalogGeneration generation : catalog.generations()) {
            if (!retained(catalog, generation, step -> {}).equals(generation)) {
                return true;
            }
        }
        return false;
    }

    /** Reports what {@link #apply} would remove. */
    void plan(Catalog catalog, Consumer<Removal> steps) throws IOException {
        for (CatalogGeneration generation : catalog.generations()) {
            retained(catalog, generation, steps);
        }
    }

    /** Commits what is left of each generation, and then reports what went. */
    void apply(CatalogEditor editor, Consumer<Removal> steps) throws IOException {
        for (CatalogGeneration generation : editor.catalog().generations()) {
            List<Removal> done = new ArrayList<>();
            CatalogGeneration left = retained(editor.catalog(), generation, done::add);
            try {
                editor.commit(left);
            } catch (StaleViewException e) {
                // A commit whose answer was lost may have come first after all.
                if (hasExpiredAsFar(left)) {
                    done.forEach(steps);
                }
                throw e;
            }
            done.forEach(steps);
        }
    }

    private boolean hasExpiredAsFar(CatalogGeneration planned) {
        return Optional.ofNullable(partition.latest().catalog())
                .flatMap(catalog -> catalog.generation(planned.number()))
                .filter(now ->
                        now.progress().expiredBelow() >= planned.progress().expiredBelow())
                .isPresent();
    }

    private CatalogGeneration retained(Catalog catalog, CatalogGeneration generation, Consumer<Removal> steps)
            throws IOException {
        ManifestState left = new RetentionEnforcer(settings.newRetentionPolicies(), clock, false, steps)
                .plan(partition.log(catalog, generation), cache);
        return generation.expiredTo(
                generation.state().withSegments(left.segments()).plusMemos(left.memos()));
    }
}
