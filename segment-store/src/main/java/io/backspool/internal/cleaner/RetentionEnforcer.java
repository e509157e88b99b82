package io.backspool.internal.cleaner;

import io.backspool.internal.config.ProviderException;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.providers.CompactRetentionPolicy;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Removal;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a partition's retention policies in turn for the cleaner, and carries out their plans. Not thread-safe. */
public final class RetentionEnforcer {
    /** A policy that asks for passes without end must leave the thread to other partitions at some point. */
    private static final int MAX_PASSES = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(RetentionEnforcer.class);

    private final List<RetentionPolicy> policies;
    private final InstantSource clock;
    private final boolean includesActive;
    private final Consumer<Removal> listener;

    /**
     * An enforcer of these policies, in their order.
     *
     * @param includesActive whether they are shown the active segment as sealed; nothing may be appended meanwhile then
     * @param listener is told of each step once it is done
     */
    public RetentionEnforcer(
            List<RetentionPolicy> policies, InstantSource clock, boolean includesActive, Consumer<Removal> listener) {
        this.policies = policies;
        this.clock = clock;
        this.includesActive = includesActive;
        this.listener = listener;
    }

    /** Applies the policies to one generation. If one fails, those after it do not run: they might remove too much. */
    public void apply(LockedPartition partition, LogWriter log) throws IOException {
        try (WritableLog cleanable = new WritableLog(partition, log)) {
            apply(cleanable);
        }
    }

    /**
     * Tells the listener what {@link #apply} would do. Of a rewrite in several passes, only the first is shown.
     *
     * @return the generation's state with only the segments that would stay as they are
     */
    public ManifestState plan(GenerationDirectory directory, SegmentCache cache) throws IOException {
        CleanerRecordScan scan = new CleanerRecordScan(directory, cache, () -> false);
        DryRunCleanableLog log = new DryRunCleanableLog(scan, directory, scan.snapshot(), clock.millis());
        apply(log);
        return log.untouched();
    }

    /** The state that the policies leave of a generation in a bucket, with their memos. The caller commits it. */
    public ManifestState plan(LogSnapshot log, SegmentCache cache) throws IOException {
        CatalogLog cleanable = new CatalogLog(log, cache);
        apply(cleanable);
        return cleanable.state();
    }

    /**
     * Applies the policies to a generation that has no writer, as far as that takes no space. Compaction is passed
     * over. Any other policy that reads or rewrites records ends the check, as one that fails does.
     *
     * @return whether the policies had all that they asked for
     */
    public boolean applyWithoutWriter(LockedPartition partition, GenerationDirectory directory) throws IOException {
        Optional<UnrecoveredLog> cleanable = UnrecoveredLog.open(partition, directory, clock.millis());
        if (cleanable.isEmpty()) {
            return false;
        }
        boolean complete = true;
        for (RetentionPolicy policy : policies) {
            try {
                apply(policy, cleanable.get());
            } catch (UnrecoveredLog.WriterNeededException e) {
                complete = false;
                if (!(policy instanceof CompactRetentionPolicy)) {
                    break;
                }
            }
        }
        return complete && !cleanable.get().hasKeptNewest();
    }

    private void apply(CleanableLog cleanable) throws IOException {
        for (RetentionPolicy policy : policies) {
            apply(policy, cleanable);
        }
    }

    private void apply(RetentionPolicy policy, CleanableLog cleanable) throws IOException {
        boolean again = true;
        for (int pass = 0; again && pass < MAX_PASSES; pass++) {
            again = pass(policy, cleanable) && cleanable.showsItsChanges();
        }
    }

    /** Returns whether another pass is due at once. */
    private boolean pass(RetentionPolicy policy, CleanableLog cleanable) throws IOException {
        String name = policy.name();
        ManifestState state = cleanable.state();
        Optional<String> memo = Optional.ofNullable(state.memos().get(name));
        List<Segment> segments = state.segments().stream()
                .map(segment -> includesActive ? segment.asSealed() : segment)
                .toList();
        RetentionInput input = new RetentionInput(cleanable, segments, memo, clock.millis());
        RetentionPlan.Steps plan = ask(policy, input);
        Optional<String> bucket = cleanable.bucket();
        if (bucket.isPresent() && !plan.rewrites().isEmpty()) {
            throw CatalogLog.refusal(cleanable.location, bucket.get());
        }
        boolean changed = false;
        // Rewrites go first: they still run the policy's code, and if that fails, its deletions are not to be trusted.
        for (RetentionPlan.Rewrite rewrite : plan.rewrites()) {
            long dropped = cleanable.rewrite(rewrite.segments(), attributeFailures(name, rewrite.keep()));
            if (dropped > 0) {
                changed = true;
                listener.accept(RemovalStep.of(cleanable.location, name, false, rewrite.segments(), dropped));
            }
        }
        List<Segment> due = uploaded(cleanable, plan.deletions());
        List<Segment> deleted = due.isEmpty() ? List.of() : cleanable.delete(due);
        if (!deleted.isEmpty()) {
            changed = true;
            long records = Segment.recordsIn(deleted);
            listener.accept(RemovalStep.of(cleanable.location, name, true, deleted, records));
        }
        boolean seals = plan.sealsActive() && input.active().isPresent();
        if (seals) {
            cleanable.sealActive();
        }
        if (plan.memo().isPresent() && !plan.memo().equals(memo)) {
            changed = true;
            cleanable.saveMemo(name, plan.memo().get());
        }
        return seals || (changed && plan.passesAgain());
    }

    /** Those of the oldest segments that no bucket is waiting for. Only a tool says so: a connector has a metric. */
    private List<Segment> uploaded(CleanableLog cleanable, List<Segment> oldest) throws IOException {
        long limit = oldest.isEmpty() ? Long.MAX_VALUE : cleanable.deletableBelow();
        List<Segment> uploaded = oldest.stream()
                .takeWhile(segment -> segment.lastOffset() < limit)
                .toList();
        if (includesActive && uploaded.size() < oldest.size()) {
            LOG.warn(
                    "{} keeps its records from offset {} on, because they are not known to be in {}. `backspool sync` uploads them",
                    cleanable.location,
                    oldest.get(uploaded.size()).baseOffset(),
                    cleanable.bucket().orElse(""));
        }
        return uploaded;
    }

    private static RetentionPlan.Steps ask(RetentionPolicy policy, RetentionInput input) throws IOException {
        RetentionPlan plan = new RetentionPlan(input.sealed());
        RetentionPlan.Steps steps;
        try {
            policy.plan(input, plan);
            steps = plan.validated();
        } catch (Throwable e) {
            input.checkScans();
            throw failure(policy.name(), e);
        }
        input.checkScans();
        return steps;
    }

    private static RetentionPolicy.RecordFilter attributeFailures(String policy, RetentionPolicy.RecordFilter filter) {
        return record -> {
            try {
                return filter.test(record);
            } catch (Throwable e) {
                throw failure(policy, e);
            }
        };
    }

    private static ProviderException failure(String policy, Throwable cause) {
        return new ProviderException("retention.policy", policy, cause);
    }

    /** One deletion or rewrite of segments, as the listener is told of it. */
    private record RemovalStep(
            String topic,
            int partition,
            int generation,
            String policy,
            boolean deletesSegments,
            long firstOffset,
            long lastOffset,
            int segments,
            long bytes,
            long records)
            implements Removal {

        static RemovalStep of(
                LogLocation directory, String policy, boolean deletes, List<Segment> segments, long records) {
            return new RemovalStep(
                    directory.topic(),
                    directory.partition(),
                    directory.generation(),
                    policy,
                    deletes,
                    segments.get(0).baseOffset(),
                    segments.get(segments.size() - 1).lastOffset(),
                    segments.size(),
                    segments.stream().mapToLong(Segment::storedBytes).sum(),
                    records);
        }
    }
}
