package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.internal.text.Names;
import io.backspool.model.BadInputException;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The topics that a command changes. There is no default. */
final class TopicOptions {
    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "A topic; repeatable.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--include", paramLabel = "REGEX", description = "The topics whose whole name matches.")
    private @Nullable Pattern include;

    @Option(names = "--exclude", paramLabel = "REGEX", description = "Leave out the topics whose whole name matches.")
    private @Nullable Pattern exclude;

    @Option(names = "--all-topics", description = "Every topic.")
    private boolean all;

    /** The chosen topics, out of those that the archive holds. */
    Set<String> choose(Archive archive) throws IOException {
        if (topics.isEmpty() && include == null && !all) {
            throw new BadInputException("Name the topics with --topic, --include or --all-topics.");
        }
        Set<String> known = archive.partitions().stream()
                .map(PartitionSummary::topic)
                .collect(Collectors.toCollection(TreeSet::new));
        String listed = known.isEmpty() ? "The store is empty." : "Known topics: " + String.join(", ", known) + ".";
        for (String topic : topics) {
            if (!known.contains(topic)) {
                throw new BadInputException(
                        "There is no topic '" + topic + "'. " + Names.suggestion(topic, known) + listed);
            }
        }
        if (include != null && known.stream().noneMatch(include.asMatchPredicate())) {
            throw new BadInputException("No topic matches --include " + include + ". " + listed);
        }
        known.removeIf(topic -> !(all || topics.contains(topic) || matches(include, topic)) || matches(exclude, topic));
        return known;
    }

    private static boolean matches(@Nullable Pattern pattern, String topic) {
        return pattern != null && pattern.matcher(topic).matches();
    }
}
