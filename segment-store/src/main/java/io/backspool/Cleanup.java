package io.backspool;

import io.backspool.internal.cleaner.CleanupRun;
import io.backspool.internal.cleaner.RetentionEnforcer;
import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BadInputException;
import io.backspool.model.LockedException;
import io.backspool.model.Progress;
import io.backspool.model.Removal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Applies retention or compaction to a store now, or shows what that would remove. Unlike a writer's background checks,
 * it reaches the active segment too.
 *
 * <pre>{@code
 * Cleanup cleanup = Cleanup.of(store, Map.of("retention.ms", "604800000"), "orders"::equals);
 * cleanup.plan(step -> System.out.println(step.records() + " records would go"));
 * }</pre>
 */
public final class Cleanup {
    private final StoreDirectory store;
    private final StoreSettings settings;
    private final List<TopicPartition> partitions;
    private final InstantSource clock;

    Cleanup(StoreDirectory store, StoreSettings settings, Predicate<String> topics, InstantSource clock)
            throws IOException {
        this.store = store;
        this.settings = settings;
        this.clock = clock;
        partitions = store.partitions().stream()
                .filter(name -> name.topic().equals(SnapshotTopic.NAME)
                        ? SnapshotTopic.isNamedBy(topics)
                        : topics.test(name.topic()))
                .toList();
    }

    /**
     * A cleanup of some of a store's topics, in every generation. A store remembers no settings, so only those given
     * here apply; rewritten segments take their codec, index format and size from them as well.
     *
     * <p>The reserved topic {@code __backspool_snapshots} is cleaned only if {@code topics} accepts its name and not
     * similar ones, and only by the policies {@code time} and {@code size}.
     *
     * @throws BadInputException if a setting is wrong, or the directory is not a store
     */
    public static Cleanup of(Path store, Map<String, String> settings, Predicate<String> topics) throws IOException {
        StoreSettings parsed = StoreSettings.parse(settings);
        return new Cleanup(StoreDirectory.open(Disk.local(), store), parsed, topics, InstantSource.system());
    }

    /**
     * Reports what {@link #execute} would remove. It takes no lock and writes nothing. Where records go in several
     * passes, only the first that drops any is shown.
     */
    public void plan(Consumer<Removal> steps) throws IOException {
        plan(steps, Progress.NONE);
    }

    /** As {@link #plan(Consumer)}, with progress in partitions. */
    public void plan(Consumer<Removal> steps, Progress progress) throws IOException {
        int done = 0;
        progress.update(done, partitions.size());
        try (SegmentCache cache = new SegmentCache()) {
            for (TopicPartition partition : partitions) {
                RetentionEnforcer retention = new RetentionEnforcer(
                        settings.forTopic(partition.topic()).newRetentionPolicies(), clock, true, steps);
                for (GenerationDirectory generation : store.generations(partition)) {
                    retention.plan(generation, cache);
                }
                progress.update(++done, partitions.size());
            }
        }
    }

    /**
     * Removes records for good, and reports each step once it is durable. Deleting segments takes no free space. If the
     * disk fails one generation, the others are still cleaned.
     *
     * @throws LockedException if a writer owns one of the partitions; nothing is removed then
     */
    public void execute(Consumer<Removal> steps) throws IOException {
        execute(steps, Progress.NONE);
    }

    /** As {@link #execute(Consumer)}, with progress in partitions. */
    public void execute(Consumer<Removal> steps, Progress progress) throws IOException {
        try (StoreWriter writer = StoreWriter.open(store.disk(), clock, store.path(), settings);
                CleanupRun run = new CleanupRun(writer, clock, steps)) {
            run.clean(partitions, progress);
        }
    }
}
