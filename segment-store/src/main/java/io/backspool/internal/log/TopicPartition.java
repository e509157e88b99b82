package io.backspool.internal.log;

import io.backspool.internal.config.SnapshotTopic;
import io.backspool.model.BadInputException;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A partition's name. It obeys Kafka's rules, so that it is safe as the name of a directory. */
public record TopicPartition(String topic, int partition) implements Comparable<TopicPartition> {
    private static final int MAX_TOPIC_LENGTH = 249;
    private static final int MAX_DIRECTORY_LENGTH = 255;
    private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[a-zA-Z0-9._-]{1," + MAX_TOPIC_LENGTH + "}");
    private static final Pattern DIRECTORY = Pattern.compile("(.+)[-.](0|[1-9]\\d{0,9})");
    private static final Comparator<TopicPartition> ORDER =
            Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

    /** Refuses, with a {@link BadInputException}, what Kafka would not accept. */
    public TopicPartition {
        checkTopic(topic);
        if (partition < 0) {
            throw new BadInputException("The partition cannot be negative: " + partition + ".");
        }
        if ((topic + "-" + partition).length() > MAX_DIRECTORY_LENGTH) {
            throw new BadInputException("The topic's name is too long for partition " + partition
                    + ": together they name a directory, which has at most " + MAX_DIRECTORY_LENGTH + " characters.");
        }
    }

    /** Refuses, with a {@link BadInputException}, a name that Kafka would not accept. */
    public static void checkTopic(String topic) {
        if (!TOPIC.matcher(topic).matches()) {
            String shown = topic.length() > MAX_TOPIC_LENGTH ? topic.substring(0, 40) + "..." : topic;
            throw new BadInputException("'" + shown.replaceAll("\\p{Cntrl}", "?") + "' is not a legal topic name. A"
                    + " name has 1 to 249 ASCII letters, digits, '.', '_' and '-', and is not '.' or '..'.");
        }
    }

    /** The partition whose directory has this name, if it is such a name. */
    public static Optional<TopicPartition> parse(String directory) {
        Matcher parts = DIRECTORY.matcher(directory);
        return parts.matches()
                        && TOPIC.matcher(parts.group(1)).matches()
                        && Long.parseLong(parts.group(2)) <= Integer.MAX_VALUE
                ? Optional.of(new TopicPartition(parts.group(1), Integer.parseInt(parts.group(2))))
                        .filter(name -> name.toString().equals(directory))
                : Optional.empty();
    }

    @Override
    public int compareTo(TopicPartition other) {
        return ORDER.compare(this, other);
    }

    /** The name of the partition's directory. */
    @Override
    public String toString() {
        return SnapshotTopic.directoryName(topic, partition);
    }
}
