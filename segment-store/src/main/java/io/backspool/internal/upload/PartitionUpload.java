package io.backspool.internal.upload;

import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.remote.BucketPartition;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.remote.OpenBucket;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BackspoolException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One upload of one partition: all of a store's generations, and then the bucket's maintenance. It starts again from what
 * the two hold whenever it loses a race. If nothing is new and nothing is due, it makes no request.
 */
final class PartitionUpload {
    private final StoreDirectory store;
    private final Uploader.Job job;
    private final BucketPartition partition;
    private final UploadDirectory directory;
    private final UploadSession session;
    private final SegmentCache cache;
    private final BucketCleaner cleaner;

    PartitionUpload(
            StoreDirectory store,
            Uploader.Job job,
            OpenBucket bucket,
            UploadDirectory directory,
            UploadSession session) {
        this.store = store;
        this.job = job;
        this.directory = directory;
        this.session = session;
        partition = new BucketPartition(bucket, job.partition());
        cache = session.bucketContext().cache();
        cleaner = new BucketCleaner(session, partition);
    }

    /** Runs it. Before its first request it runs {@code check}. */
    UploadResult run(IoRunnable check) throws IOException {
        return RaceRetry.run(isFirst -> {
            List<LocalGeneration> locals = LocalGeneration.allOf(store, job.partition(), url(), session);
            try {
                if (locals.isEmpty() || (isFirst && !isNeeded(locals))) {
                    return result(
                            locals, locals.stream().map(LocalGeneration::state).toList(), null);
                }
                check.run();
                return attempt(locals);
            } finally {
                // A deleted log keeps its space for as long as it is open.
                for (LocalGeneration local : locals) {
                    cache.retain(local.directory(), Set.of());
                }
            }
        });
    }

    private String url() {
        return partition.bucket().url();
    }

    private boolean isNeeded(List<LocalGeneration> locals) throws IOException {
        if (job.purpose().asksAlways() || locals.stream().anyMatch(local -> local.isPending() && !isGone(local))) {
            return true;
        }
        if (!job.purpose().appliesRetention()) {
            return false;
        }
        Optional<Catalog> saved = directory.savedCatalog(url());
        return saved.isEmpty() || cleaner.isDue(saved.get());
    }

    private static boolean isGone(LocalGeneration local) {
        return local.log().isDeleted() && local.state().equals(UploadState.NONE);
    }

    private UploadResult attempt(List<LocalGeneration> locals) throws IOException {
        CatalogEditor editor = new CatalogEditor(partition, session.clock(), session::warn);
        List<UploadState> states = new ArrayList<>();
        int previous = UploadState.UNPLACED;
        for (LocalGeneration local : locals) {
            UploadState state = local.state();
            if (states.stream().allMatch(UploadState::isFinished)) {
                try (ReadContext context = ReadContext.collectingDamage(cache, warning -> {})) {
                    state = new GenerationUpload(session, editor, local, context).run(previous);
                }
            }
            states.add(state);
            previous = local.isEmpty() && state.generation() == UploadState.UNPLACED ? previous : state.generation();
        }
        if (job.purpose().cleans()) {
            clean(editor, locals, states);
        }
        directory.save(url(), editor.catalog());
        return result(locals, states, editor.catalog());
    }

    /** Damage in the bucket must not keep new records out of it. */
    private void clean(CatalogEditor editor, List<LocalGeneration> locals, List<UploadState> states)
            throws IOException {
        try {
            if (session.holdsSnapshots()) {
                CatalogGeneration history =
                        editor.catalog().generation(states.get(0).generation()).orElse(null);
                if (history != null
                        && !states.get(0).setAside()
                        && !locals.get(0).log().segments().isEmpty()) {
                    cleaner.expireBelow(editor, history, locals.get(0).log().firstOffset());
                }
            } else if (job.purpose().appliesRetention()) {
                cleaner.applyRetention(editor);
                saveExpiry(editor.catalog(), locals, states);
            } else if (job.purpose() == Uploader.Purpose.SYNC) {
                saveExpiry(editor.catalog(), locals, states);
            }
        } catch (BackspoolException e) {
            session.warn("Retention cannot be applied to " + job.partition() + " in the bucket. " + e.getMessage());
        }
        cleaner.deleteRetired(editor);
        cleaner.sweepOrphans(editor);
        try {
            if (!session.holdsSnapshots()) {
                cleaner.merge(editor);
            }
        } catch (BackspoolException e) {
            session.warn("The objects of " + job.partition() + " cannot be merged. " + e.getMessage());
        }
    }

    private void saveExpiry(Catalog catalog, List<LocalGeneration> locals, List<UploadState> states) {
        for (int i = 0; i < locals.size(); i++) {
            UploadState state = states.get(i);
            long expiredBelow = catalog.generation(state.generation())
                    .map(generation -> generation.progress().expiredBelow())
                    .orElse(0L);
            if (expiredBelow > state.expiredBelow() && state.catalogId() == catalog.id()) {
                session.save(locals.get(i), state.expiredTo(expiredBelow));
            }
        }
    }

    private UploadResult result(List<LocalGeneration> locals, List<UploadState> states, @Nullable Catalog catalog) {
        if (locals.isEmpty()) {
            return new UploadResult(0, 0, 0, true, false, 0, 0, List.of(), List.of(), Optional.empty());
        }
        List<String> setAside = new ArrayList<>();
        for (int i = 0; i < locals.size(); i++) {
            if (states.get(i).setAside()) {
                setAside.add(states.get(i).describeSetAside(locals.get(i).directory(), url()));
            }
        }
        LocalGeneration newest = locals.get(locals.size() - 1);
        UploadState state = states.get(states.size() - 1);
        boolean finished = catalog == null || states.stream().allMatch(UploadState::isFinished);
        return new UploadResult(
                newest.number(),
                newest.endOffset(),
                state.safeBelow(),
                finished,
                catalog != null,
                session.records(),
                session.bytes(),
                session.warnings(),
                setAside,
                catalog == null || !finished ? Optional.empty() : JoinPoint.of(newest, state, catalog));
    }
}
