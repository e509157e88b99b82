package io.backspool;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.tools.LogRepair;
import io.backspool.internal.tools.Verifier;
import io.backspool.model.BadInputException;
import io.backspool.model.Finding;
import io.backspool.model.LockedException;
import io.backspool.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fixes what {@link Archive#verify} finds. It rebuilds indexes and manifests. Of a damaged log it keeps the valid
 * batches on both sides of the damage, sets the original file aside, and notes the gap. It also adds a key index to
 * existing segments, if its settings ask for one.
 */
public final class Repair {
    private static final Logger LOG = LoggerFactory.getLogger(Repair.class);

    private final StoreDirectory store;
    private final StoreSettings settings;
    private final List<Finding> findings;

    Repair(StoreDirectory store, Map<String, String> settings, Progress progress) throws IOException {
        this.store = store;
        this.settings = StoreSettings.parse(settings).refusingBudget("a repair");
        List<Finding> faults = Verifier.verify(store.disk(), List.of(store.path()), LOG::info, progress)
                .findings();
        findings = Stream.concat(faults.stream(), LogRepair.missingKeyIndexes(store, this.settings, faults).stream())
                .toList();
    }

    /**
     * Checks a whole store, to plan its repair. This takes no lock and writes nothing.
     *
     * @param settings store settings for what is rebuilt; by default, indexes take their partition's latest format.
     *     If they name an index format that indexes keys, each segment that has another is a finding too
     * @throws BadInputException if a setting is wrong, or the directory is not a store
     */
    public static Repair plan(Path store, Map<String, String> settings) throws IOException {
        return plan(store, settings, Progress.NONE);
    }

    /** As {@link #plan(Path, Map)}, with progress in bytes. */
    public static Repair plan(Path store, Map<String, String> settings, Progress progress) throws IOException {
        return new Repair(StoreDirectory.open(Disk.local(), store), settings, progress);
    }

    /** What is wrong. {@link #execute} fixes all but a {@linkplain Finding.Kind#DIRECTORY deleted directory}. */
    public List<Finding> findings() {
        return findings;
    }

    /**
     * Locks and repairs each partition that needs it. If one fails, the others are still repaired.
     *
     * @param report is told, in words, of each step that is done
     * @throws LockedException if a writer owns one of those partitions
     * @throws IOException also if an index is still wrong once its provider has rebuilt it
     */
    public void execute(Consumer<String> report) throws IOException {
        execute(report, Progress.NONE);
    }

    /** As {@link #execute(Consumer)}, with progress in partitions. */
    public void execute(Consumer<String> report, Progress progress) throws IOException {
        Map<TopicPartition, List<Finding>> byPartition = findings.stream()
                .filter(finding -> finding.kind() != Finding.Kind.DIRECTORY)
                .collect(Collectors.groupingBy(
                        finding -> new TopicPartition(finding.topic(), finding.partition()),
                        TreeMap::new,
                        Collectors.toList()));
        List<IoRunnable> repairs = new ArrayList<>();
        progress.update(0, byPartition.size());
        byPartition.forEach((partition, faults) -> {
            int done = repairs.size() + 1;
            repairs.add(() -> {
                repair(partition, faults, report);
                progress.update(done, byPartition.size());
            });
        });
        IoRunnable.runAll(repairs);
    }

    private void repair(TopicPartition name, List<Finding> faults, Consumer<String> report) throws IOException {
        Set<Path> suspects = faults.stream().map(Finding::file).collect(Collectors.toSet());
        try (StoreWriter writer =
                new StoreWriter(store.disk(), InstantSource.system(), store.path(), settings, Runnable::run).asTool()) {
            // Opening a generation is what rebuilds its manifest.
            LockedPartition partition = writer.open(name).partition();
            IoRunnable.runAll(partition.writers().stream()
                    .<IoRunnable>map(log -> () -> new LogRepair(partition, log, report).run(suspects))
                    .toList());
        }
        for (Finding fault : faults) {
            if (fault.kind() == Finding.Kind.INDEX || fault.kind() == Finding.Kind.MANIFEST) {
                report.accept((fault.kind() == Finding.Kind.INDEX ? "Rebuilt the indexes of " : "Rebuilt ")
                        + fault.file() + ".");
            }
        }
    }
}
