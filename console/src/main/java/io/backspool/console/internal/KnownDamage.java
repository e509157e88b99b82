package io.backspool.console.internal;

import io.backspool.internal.config.BucketPath;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.LogSummary;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.model.Damage;
import io.backspool.model.PartitionSummary;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The damage that queries have met. No summary shows it, since only reading a log finds it. Thread-safe. */
final class KnownDamage {
    private static final int MAX_RANGES = 1000;

    private final Map<String, Met> ranges = new ConcurrentHashMap<>();

    private record Met(Damage damage, long modified) {}

    void add(List<Damage> met) {
        for (Damage damage : met) {
            if (ranges.size() < MAX_RANGES) {
                ranges.put(damage.file() + "@" + damage.position(), new Met(damage, modified(damage)));
            }
        }
    }

    private static long modified(Damage damage) {
        return damage.file() instanceof BucketPath ? 0 : damage.file().toFile().lastModified();
    }

    /** The damage in each generation, by its directory. A repair replaces the log, and its damage is then forgotten. */
    Function<PartitionSummary, List<Damage>> now() {
        ranges.values().removeIf(met -> met.modified() != modified(met.damage()));
        Map<Path, List<Damage>> byDirectory = ranges.values().stream()
                .map(Met::damage)
                .sorted(Comparator.comparingLong(Damage::firstOffset))
                .collect(Collectors.groupingBy(damage -> damage.file().getParent()));
        return summary -> {
            Optional<LogSnapshot> catalog = LogSummary.inBucket(summary);
            if (catalog.isPresent() && summary.damage().isEmpty()) {
                return listed(
                        catalog.get(),
                        byDirectory.getOrDefault(catalog.get().location().path(), List.of()));
            }
            Path partition = summary.store().resolve(summary.topic() + "-" + summary.partition());
            Path directory = summary.generation() == 0
                    ? partition
                    : partition.resolve(GenerationDirectory.generationName(summary.generation()));
            return summary.damage().isEmpty() ? byDirectory.getOrDefault(directory, List.of()) : summary.damage();
        };
    }

    /** An object never changes, so its damage counts for as long as the catalog lists it. */
    private static List<Damage> listed(LogSnapshot log, List<Damage> met) {
        return met.stream()
                .filter(damage ->
                        log.segments().stream().map(log.location()::log).anyMatch(damage.file()::equals))
                .toList();
    }
}
