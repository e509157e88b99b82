package io.backspool.restore;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One target topic's share of a {@link RestorePlan}. */
public interface TopicPlan {
    /** Something that a user should know, and that is no reason to refuse. Each comes with a number. */
    enum Caveat {
        /** The archive has this other number of partitions, so producers may put a key elsewhere. */
        PARTITION_COUNT_DIFFERS,
        /** A record of this many bytes exceeds the default socket.request.max.bytes. */
        LARGE_RECORD,
        /** The oldest records are close to retention.ms, which is the number. */
        EXPIRES_SOON,
        /** Kafka may delete the oldest records in this many milliseconds. */
        EXPIRES,
        /** A partition gets more than retention.bytes, which is the number. */
        EXCEEDS_RETENTION_BYTES,
        /** This many records have no timestamp, and get the time of sending. */
        NO_TIMESTAMP,
        /** This many records have LogAppendTime, which is kept as CreateTime. */
        LOG_APPEND_TIME
    }

    /** The target's name. */
    String name();

    /** The archived topics that go there. */
    List<String> sources();

    /** How many records are selected. */
    long records();

    /** How many of them an earlier run has restored. */
    long done();

    /** Their size, uncompressed. */
    long bytes();

    /** The partitions that get records, in order. */
    List<Integer> partitions();

    /** The lowest archived timestamp, if any record has one. */
    Optional<Instant> earliest();

    /** The highest. */
    Optional<Instant> latest();

    /** How many partitions the target has, or will have. */
    int partitionCount();

    /** The most records that the target can hold already, by its offsets. */
    long held();

    /** The settings that the target will be created with, or empty if it exists. */
    Optional<Map<String, String>> configToCreate();

    /** The caveats that apply, in the order of their declaration, each with its number. */
    Map<Caveat, Long> caveats();
}
