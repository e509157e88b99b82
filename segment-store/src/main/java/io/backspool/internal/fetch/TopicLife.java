package io.backspool.internal.fetch;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.query.PartitionCopies;
import java.io.IOException;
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
 * known by its topic ID, since a truncation starts a generation in one partition alone. Thread-safe.
 */
final class TopicLife {
    private final FetchResources resources;
    private final String topic;
    private final Map<Integer, Integer> pinned = new HashMap<>();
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
                servedCopies(partition.getKey(), partition.getValue());
            }
        }
    }

    synchronized OptionalInt generation(int partition) {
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
            String previous = null;
            for (PartitionCopies generation : generations) {
                String own = isAllowed(generation) ? idOf(generation) : null;
                if (own != null) {
                    highest.merge(own, number(generation), Math::max);
                    if (previous != null && !previous.equals(own)) {
                        followed.add(previous);
                    }
                    previous = own;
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

    private List<LogSnapshot> copiesOf(int number, TopicPartition name, List<PartitionCopies> generations) {
        List<LogSnapshot> served = List.of();
        for (PartitionCopies generation : generations) {
            if (number(generation) == number) {
                served = generation.copies();
            } else if (number(generation) > number && isAllowed(generation)) {
                warnOfNewer(name, generation);
            }
        }
        return served;
    }

    private List<LogSnapshot> choose(TopicPartition name, List<PartitionCopies> generations) throws IOException {
        PartitionCopies chosen = null;
        for (PartitionCopies generation : generations) {
            String own = idOf(generation);
            if (isAllowed(generation) && (id == null || own == null || id.equals(own))) {
                chosen = generation;
            } else if (chosen != null && isAllowed(generation) && idOf(chosen) == null) {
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

    private void warnOfNewer(TopicPartition name, PartitionCopies newer) {
        resources.warn(
                "generation " + number(newer) + " of " + topic,
                name + " has begun generation " + number(newer) + ", because the topic was recreated or truncated."
                        + " Consumers do not get its records. Restart to serve it.");
    }

    private boolean isAllowed(PartitionCopies generation) {
        return resources.query.generation.orElse(number(generation)) == number(generation);
    }

    private static boolean isUsed(PartitionCopies generation) {
        return generation.copies().stream().anyMatch(log -> log.endOffset() > 0 || log.isDeleted());
    }

    private static int number(PartitionCopies generation) {
        return generation.name().generation();
    }

    private static @Nullable String idOf(PartitionCopies generation) throws IOException {
        for (LogSnapshot copy : generation.copies()) {
            Optional<String> id = copy.source().topicId();
            if (id.isPresent()) {
                return id.get();
            }
        }
        return null;
    }
}
