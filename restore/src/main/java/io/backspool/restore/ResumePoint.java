package io.backspool.restore;

import io.backspool.model.BadInputException;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/**
 * How far an append has come in one partition of a target. As text it is {@code TOPIC-PARTITION=COUNT@OFFSET}.
 *
 * @param count how many of the partition's selected records are known to be there
 * @param offset the offset after the last of them, from which more may have arrived; empty if the count is final
 */
public record ResumePoint(String topic, int partition, long count, OptionalLong offset) {
    private static final Pattern FORM = Pattern.compile("(.+)-(\\d{1,9})=(\\d{1,18})(?:@(\\d{1,18}))?");

    /** Refuses a negative number, from which the points of a later failure would count too few records. */
    public ResumePoint {
        if (partition < 0 || count < 0 || offset.orElse(0) < 0) {
            throw new BadInputException("A resume point of " + topic + " has a negative partition, count or offset.");
        }
    }

    /** Reads what {@link #toString} gives. */
    public static ResumePoint parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new BadInputException("A resume point is TOPIC-PARTITION=COUNT@OFFSET as a failed append prints it,"
                    + " or TOPIC-PARTITION=COUNT, and not '" + text + "'.");
        }
        return new ResumePoint(
                parts.group(1),
                Integer.parseInt(parts.group(2)),
                Long.parseLong(parts.group(3)),
                parts.group(4) == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(parts.group(4))));
    }

    TopicPartition id() {
        return new TopicPartition(topic, partition);
    }

    @Override
    public String toString() {
        return id() + "=" + count + (offset.isPresent() ? "@" + offset.getAsLong() : "");
    }
}
