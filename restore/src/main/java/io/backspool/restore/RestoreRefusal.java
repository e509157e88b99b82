package io.backspool.restore;

import java.util.List;

/**
 * One reason why a restore was refused, from {@link RestoreRefusedException#refusals}. Each kind is a nested record with
 * the facts. The <em>target</em> is the topic that records would be sent to. A later release may add kinds.
 */
public interface RestoreRefusal {
    /** The target, unless the kind says otherwise. */
    String topic();

    /** Only Kafka writes to the topic that an archived {@code source} would go to. */
    record InternalTopic(String topic, String source) implements RestoreRefusal {}

    /** An archived topic is renamed, and is not among those selected. */
    record RenameNotSelected(String topic, List<String> selected) implements RestoreRefusal {}

    /** An archived topic has a partition that no Kafka topic can have. */
    record PartitionTooHigh(String topic, int partition) implements RestoreRefusal {}

    /** The selection has several generations of an archived topic. */
    record SeveralGenerations(String topic, List<Integer> generations) implements RestoreRefusal {}

    /** An archived topic was recreated, and in these partitions the generation number stands for its other life. */
    record MixedLives(String topic, int generation, List<Integer> partitions) implements RestoreRefusal {}

    /** A store has left selected records of an archived partition to the bucket at a URL, and no store that is read has them. */
    record RemoteOnly(String topic, int partition, String url) implements RestoreRefusal {}

    /** The target has been written to since the plan. */
    record ConcurrentWriter(String topic) implements RestoreRefusal {}

    /** The target has fewer partitions than are needed. */
    record TooFewPartitions(String topic, int partitions, int needed) implements RestoreRefusal {}

    /** The target of an archived {@code source} has up to {@code held} records. */
    record NotEmpty(String topic, String source, long held) implements RestoreRefusal {}

    /** The target is compacted, so archived values would replace newer ones. */
    record AppendToCompacted(String topic) implements RestoreRefusal {}

    /** The target is compacted, and this many records have no key. */
    record KeylessRecords(String topic, long count) implements RestoreRefusal {}

    /** The records {@code held} in a partition from the offset {@code start} are not the first of those selected. */
    record ResumeMismatch(String topic, int partition, long start, long held, long selected)
            implements RestoreRefusal {}

    /**
     * A setting of the target would harm the records.
     *
     * @param exists false if the setting is one that the request gives for a topic to be created
     * @param fit a value that would do
     * @param amount the age, lead or size that the harm speaks of
     */
    record HarmfulSetting(
            String topic, boolean exists, String setting, String value, String fit, Harm harm, long amount)
            implements RestoreRefusal {}

    /** What a {@link HarmfulSetting} would do. Its {@code amount} is the number of milliseconds or bytes. */
    enum Harm {
        /** Replace the timestamps. */
        TIMESTAMPS_REPLACED,
        /** At once delete records that are so many milliseconds old. */
        EXPIRED,
        /** Reject records that are so many milliseconds old. */
        TOO_OLD,
        /** Reject timestamps that are so many milliseconds ahead. */
        TOO_NEW,
        /** Reject a record of so many bytes. */
        TOO_LARGE
    }

    /**
     * Groups or an offset map are asked for, and the restore does not keep the original's order and partitions.
     *
     * @param topic the target for {@link Departure#MERGED_TOPICS}, and otherwise empty
     */
    record Untranslatable(String topic, Departure departure) implements RestoreRefusal {}

    /** How a restore departs from the original's order or partitions. */
    enum Departure {
        /** The records are sorted by time. */
        TIME_ORDER,
        /** They are partitioned by key. */
        PARTITIONED_BY_KEY,
        /** Several topics go to one. */
        MERGED_TOPICS,
        /** Several generations may follow one another. */
        ALL_GENERATIONS,
        /** They go among the records of others. */
        APPEND
    }

    /** Groups are asked for, and the archive has no snapshot, nor {@code __consumer_offsets}, that reaches that time. */
    record NoCommitsRecorded(boolean hasLater) implements RestoreRefusal {
        @Override
        public String topic() {
            return "";
        }
    }

    /** The pattern matches none of the {@code known} groups, which are those with commits in the selected topics. */
    record NoGroupMatches(String pattern, List<String> known) implements RestoreRefusal {
        @Override
        public String topic() {
            return "";
        }
    }

    /** Groups that are to be set in the topic have members in the cluster. */
    record GroupsHaveMembers(String topic, List<String> groups) implements RestoreRefusal {}

    /** Groups stand further on in the topic than a restore that resumes would set them. */
    record GroupsMovedOn(String topic, List<String> groups) implements RestoreRefusal {}

    /** The commits of groups in an archived topic were made in another generation than the one that is restored. */
    record CommitsOfOtherGeneration(String topic, List<String> groups) implements RestoreRefusal {}

    /** An append cannot go on from a point. The selection has {@code selected} records for its partition. */
    record BadResumePoint(ResumePoint point, PointFault fault, long selected) implements RestoreRefusal {
        @Override
        public String topic() {
            return point.topic();
        }
    }

    /** What is wrong with a resume point. */
    enum PointFault {
        /** Its partition gets records, and the request has no point for it. */
        MISSING,
        /** Its partition gets no records. */
        UNUSED,
        /** It counts more records than are selected. */
        BEYOND_SELECTION,
        /** It counts records, and the target does not exist. */
        NO_TOPIC,
        /** The last record that it counts is not just before its offset. */
        MISMATCH
    }

    /** A partition seems to have come as far as {@code found}, but that is in doubt. The reason is a sentence. */
    record UncertainResumePoint(ResumePoint found, String reason) implements RestoreRefusal {
        @Override
        public String topic() {
            return found.topic();
        }
    }
}
