package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.model.BadInputException;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The topics that a command changes or lists. One that changes them has no default. */
final class TopicOptions {
    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            split = ",",
            description = "A topic; repeatable.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--include", paramLabel = "REGEX", description = "The topics whose whole name matches.")
    private @Nullable Pattern include;

    @Option(names = "--exclude", paramLabel = "REGEX", description = "Leave out the topics whose whole name matches.")
    private @Nullable Pattern exclude;

    @Option(names = "--all-topics", description = "Every topic, Kafka's internal ones too.")
    private boolean all;

    /** The chosen topics, out of those that the archive holds. */
    Set<String> choose(Archive archive) throws IOException {
        if (topics.isEmpty() && include == null && !all) {
            throw noneNamed();
        }
        return topicsOf(partitions(archive));
    }

    /** The partitions of the chosen topics, or of all if none is named. */
    List<PartitionSummary> partitions(Archive archive) throws IOException {
        if (!narrows()) {
            return archive.partitions();
        }
        Set<String> named = new HashSet<>(topics);
        if (all || (topics.isEmpty() && include == null)) {
            // A query leaves out Kafka's internal topics unless they are named.
            named.addAll(topicsOf(archive.partitions()));
        }
        Query query = named.isEmpty() ? Query.allTopics() : Query.topics(named.toArray(String[]::new));
        query = include == null ? query : query.include(include);
        return archive.partitions(exclude == null ? query : query.exclude(exclude));
    }

    boolean narrows() {
        return !topics.isEmpty() || include != null || exclude != null;
    }

    /** The refusal of every command that has no default topics. */
    static BadInputException noneNamed() {
        return new BadInputException("Name the topics with --topic, --include or --all-topics.");
    }

    private static Set<String> topicsOf(List<PartitionSummary> partitions) {
        return partitions.stream().map(PartitionSummary::topic).collect(Collectors.toSet());
    }
}
