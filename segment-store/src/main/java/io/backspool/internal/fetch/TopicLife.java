package io.backspool.internal.fetch;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.query.GenerationMatcher;
import io.backspool.internal.query.PartitionCopies;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the life of a topic that is served, and the generation of it in each partition, and keeps to them. A life is
 * known by its topic ID, since a truncation starts a generation in one partition alone, and each store numbers its own
 * generations. Thread-safe.
 */
final class TopicLife {
    private final FetchResources resources;
    private final String topic;
    private final Map<Integer, Integer> pinned = new HashMap<>();

    /** The logs that are served and have records. No other generation of the same store takes the place of one. */
    private final Set<Path> pinnedLogs = new HashSet<>();

    /** The partitions of which not just the logs with the pinned number are served. */
    private final Set<Integer> renumbered = new HashSet<>();

    private @Nullable String id;

    TopicLife(FetchResources resources, String topic) {
        this.resources = resources;
        this.topic = topic;
    }

    /** Chooses for partitions that have turned up, each with its generations. */
    synchronized void add(Map<TopicPartition, List<PartitionCopies>> partitions) throws IOException {
        if (id == null && pinned.isEmpty()) {
            id = newestId(partitions.values());
        }
        for (Map.Entry<TopicPartition, List<PartitionCopies>> partition : partitions.entrySet()) {
            if (resources.query.selects(topic, partition.getKey().partition())) {
                try (ReadContext context = new ReadContext(resources.stores.cache(), resources::warn, true)) {
                    servedCopies(partition.getKey(), partition.getValue())
                            .forEach(copy -> copy.warnOfBucket(context, resources.bounds));
                }
            }
        }
    }

    synchronized OptionalInt generation(int partition) {
        if (renumbered.contains(partition)) {
            throw new BadInputException("The stores number the generations of " + topic + " differently, so a replay"
                    + " would mix its lives. Serve one store at a time, or --exclude the topic.");
        }
        Integer number = pinned.get(partition);
        return number == null ? OptionalInt.empty() : OptionalInt.of(number);
    }

    synchronized Optional<String> id() {
        return Optional.ofNullable(id);
    }

    /** The ID of the highest generation, among those that no partition shows to have been followed by another. */
    private @Nullable String newestId(Collection<List<PartitionCopies>> partitions) throws IOException {
        Map<String, Integer> highest = new TreeMap<>();
        Set<String> followed = new HashSet<>();
        for (List<PartitionCopies> generations : partitions) {
            GenerationMatcher matcher = new GenerationMatcher(generations, this::isAllowed);
            for (List<LogSnapshot> logs : PartitionCopies.byStore(generations)) {
                String previous = null;
                for (LogSnapshot log : logs) {
                    String own = matcher.idOf(log);
                    if (own != null) {
                        highest.merge(own, number(log), Math::max);
                        if (previous != null && !previous.equals(own)) {
                            followed.add(previous);
                        }
                        previous = own;
                    }
                }
            }
        }
        return highest.entrySet().stream()
                .max(Comparator.comparing((Map.Entry<String, Integer> life) -> !followed.contains(life.getKey()))
                        .thenComparing(Map.Entry::getValue))
                .map(Map.Entry::getKey)
                .orElse(null);
    }

    /** Of a partition's generations, the copies of the one that is served. There are none if it has no such one yet. */
    synchronized List<LogSnapshot> servedCopies(TopicPartition name, List<PartitionCopies> generations)
            throws IOException {
        Integer number = pinned.get(name.partition());
        return number == null ? choose(name, generations) : copiesOf(number, name, generations);
    }

    private List<LogSnapshot> copiesOf(int number, TopicPartition name, List<PartitionCopies> generations)
            throws IOException {
        List<LogSnapshot> served = new ArrayList<>();
        GenerationMatcher matcher = null;
        for (List<LogSnapshot> logs : PartitionCopies.byStore(generations)) {
            LogSnapshot chosen = logs.stream()
                    .filter(log -> pinnedLogs.contains(log.location().path()))
                    .findFirst()
                    .orElse(null);
            if (chosen == null) {
                // Every look at a partition comes here, so IDs are read only while a store's log is not pinned.
                matcher = matcher == null ? new GenerationMatcher(generations, this::isAllowed) : matcher;
                chosen = matcher.match(logs, number, id);
            }
            for (LogSnapshot log : logs) {
                if (isUsed(log) && log.equals(chosen) != (number(log) == number)) {
                    renumbered.add(name.partition());
                }
                if (chosen != null && number(log) > number(chosen) && isAllowed(number(log))) {
                    warnOfNewer(name, number(log));
                }
            }
            if (chosen != null) {
                served.add(chosen);
                if (isUsed(chosen)) {
                    pinnedLogs.add(chosen.location().path());
                }
            } else if (logs.stream().anyMatch(TopicLife::isUsed)) {
                warnOfLeftOut(name, logs.get(0).location().store());
            }
        }
        return served;
    }

    private List<LogSnapshot> choose(TopicPartition name, List<PartitionCopies> generations) throws IOException {
        PartitionCopies chosen = null;
        for (PartitionCopies generation : generations) {
            String own = idOf(generation);
            if (isAllowed(number(generation)) && (id == null || own == null || id.equals(own))) {
                chosen = generation;
            } else if (chosen != null && isAllowed(number(generation)) && idOf(chosen) == null) {
                // What has no ID and comes before another life is not known to be of this one.
                chosen = null;
            }
        }
        if (chosen == null) {
            resources.warn(name + " appears empty: the archive "
                    + (generations.isEmpty()
                            ? "does not hold it."
                            : "holds it only for another generation of the topic."));
            return List.of();
        }
        int number = number(chosen);
        if (generations.stream().anyMatch(other -> number(other) != number && isUsed(other))) {
            resources.warn(
                    "generations of " + topic,
                    topic + " has several generations, and only one of each partition is served: generation " + number
                            + " of " + name + ". See `backspool ls`, and choose another with --generation.");
        }
        // A partition's own directory is generation 0, even where the first records belong to a later one.
        if (isUsed(chosen)) {
            pin(name, chosen);
        }
        return copiesOf(number, name, generations);
    }

    private void pin(TopicPartition name, PartitionCopies chosen) throws IOException {
        int number = number(chosen);
        String own = idOf(chosen);
        if (id == null && pinned.isEmpty()) {
            id = own;
        }
        if ((own == null || id == null) && pinned.values().stream().anyMatch(other -> other != number)) {
            resources.warn(topic + ": its partitions are served at different generations, and no topic ID shows that"
                    + " they are of one life of the topic. See `backspool ls`, and choose with --generation.");
        }
        pinned.put(name.partition(), number);
    }

    private void warnOfNewer(TopicPartition name, int number) {
        resources.warn(
                "generation " + number + " of " + topic,
                name + " has begun generation " + number + ", because the topic was recreated or truncated."
                        + " Consumers do not get its records. Restart to serve it.");
    }

    private void warnOfLeftOut(TopicPartition name, Path store) {
        resources.warn(
                topic + " left out of " + store,
                store + " holds " + name + " for another generation of the topic, or for one that cannot be matched"
                        + " with the served one. Consumers do not get those records. Serve that store by itself.");
    }

    private boolean isAllowed(int number) {
        return resources.query.generation.orElse(number) == number;
    }

    private static boolean isUsed(PartitionCopies generation) {
        return generation.copies().stream().anyMatch(TopicLife::isUsed);
    }

    private static boolean isUsed(LogSnapshot log) {
        return log.endOffset() > 0 || log.isDeleted();
    }

    private static int number(PartitionCopies generation) {
        return generation.name().generation();
    }

    private static int number(LogSnapshot log) {
        return log.location().generation();
    }

    /** The served life's ID if any copy has that, or else any other. */
    private @Nullable String idOf(PartitionCopies generation) throws IOException {
        String found = null;
        for (LogSnapshot copy : generation.copies()) {
            String own = idOf(copy);
            found = found == null || (own != null && own.equals(id)) ? own : found;
        }
        return found;
    }

    private static @Nullable String idOf(LogSnapshot log) throws IOException {
        return log.source().topicId().orElse(null);
    }
}
