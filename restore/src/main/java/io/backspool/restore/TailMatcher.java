package io.backspool.restore;

import io.backspool.text.internal.HumanFormat;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** Finds out how many unacknowledged records have arrived, from what a partition holds after the last known one. */
final class TailMatcher {
    private final List<SentRecordHash> expected;
    private final long from;
    private final long end;
    private int arrived;
    private long nextOffset;
    private long read;
    private boolean untimed;
    private Optional<String> doubt = Optional.empty();

    /** The records from {@code from} up to {@code end}, which is not lower, are held against those expected. */
    TailMatcher(List<SentRecordHash> expected, long from, long end) {
        this.expected = expected;
        this.from = from;
        this.end = end;
        nextOffset = from;
    }

    TailMatcher read(TargetReader reader, TopicPartition partition, TargetTopic target) {
        boolean whole = reader.read(partition, from, end, this::match);
        // Elsewhere an offset without a record is a transaction's marker.
        if (!whole || (read < end - from && target.cleansBy("compact"))) {
            doubt = Optional.of("Kafka may have deleted some of those");
        } else if (untimed && others() > 0) {
            doubt = Optional.of("something else wrote there too, and without their timestamps records can look alike");
        }
        doubt = doubt.map(reason -> "Cannot tell which records have reached " + partition + " at the offsets "
                + HumanFormat.number(from) + " to " + HumanFormat.number(end - 1) + ": " + reason + ".");
        return this;
    }

    private void match(long offset, SentRecordHash stored) {
        read++;
        if (arrived < expected.size() && expected.get(arrived).matches(stored)) {
            untimed |= expected.get(arrived).timestamp() < 0;
            arrived++;
            nextOffset = offset + 1;
        }
    }

    /** How many of the expected records, from the first on, are there. */
    int arrived() {
        return arrived;
    }

    /** The offset after the last of them. */
    long nextOffset() {
        return nextOffset;
    }

    /** How many offsets something else has taken. */
    long others() {
        return end - from - arrived;
    }

    /** Why the count cannot be relied on, as a sentence. */
    Optional<String> doubt() {
        return doubt;
    }
}
