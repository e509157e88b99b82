package io.backspool.restore;

import io.backspool.restore.RestoreRequest.Mode;
import io.backspool.restore.RestoreRequest.Partitioning;
import io.backspool.restore.RestoreRequest.Timestamps;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/** The part of a {@link RestorePlan} for one <em>target</em>, which is a topic that records are sent to. */
public final class TopicPlan {
    private static final int USUAL_REQUEST_LIMIT = 100 << 20;

    final TargetTopic target;
    final TopicStats stats;

    /** How to create the target, if it is missing. */
    final @Nullable NewTopic creation;

    private final RestoreRequest request;
    private final ConfigConflict.Reach reach;
    private final @Nullable RecordedSettings recorded;

    /** A warning about a target, which does not stop the restore. {@link TopicPlan#caveats} has a number for each. */
    public enum Caveat {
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
        LOG_APPEND_TIME,
        /** This many records have no key, and the topic is compacted afterwards, which deletes them. */
        KEYLESS_COMPACTED
    }

    TopicPlan(
            RestoreRequest request,
            TargetTopic target,
            TopicStats stats,
            ConfigConflict.Reach reach,
            @Nullable NewTopic creation) {
        this(request, target, stats, reach, creation, null);
    }

    TopicPlan(
            RestoreRequest request,
            TargetTopic target,
            TopicStats stats,
            ConfigConflict.Reach reach,
            @Nullable NewTopic creation,
            @Nullable RecordedSettings recorded) {
        this.recorded = recorded;
        this.request = request;
        this.target = target;
        this.stats = stats;
        this.reach = reach;
        this.creation = creation;
    }

    /** How many of a partition's records are there already. */
    long done(int partition) {
        if (request.mode == Mode.RESUME) {
            return target.held(partition);
        }
        ResumePoint point = stats.resumed.get(partition);
        return point == null ? 0 : point.count();
    }

    /** The offset from which a partition may hold records that this run sends. */
    long nextOffset(int partition) {
        long end = target.ends().get(partition);
        ResumePoint point = stats.resumed.get(partition);
        return point == null ? end : point.offset().orElse(end);
    }

    /** The target's name. */
    public String name() {
        return target.name();
    }

    /** The archived topics that go there. */
    public List<String> sources() {
        return List.copyOf(stats.sources.keySet());
    }

    /** How many records are selected. */
    public long records() {
        return stats.records;
    }

    /** How many of the selected records an earlier run has restored. */
    public long done() {
        return IntStream.of(stats.partitions()).mapToLong(this::done).sum();
    }

    /** The size of the selected records, uncompressed. */
    public long bytes() {
        return stats.bytes();
    }

    /** The partitions that get records, in order. */
    public List<Integer> partitions() {
        return IntStream.of(stats.partitions()).boxed().toList();
    }

    /** The lowest archived timestamp, if any record has one. */
    public Optional<Instant> earliest() {
        return stats.isTimed() ? Optional.of(Instant.ofEpochMilli(stats.earliest)) : Optional.empty();
    }

    /** The highest archived timestamp, if any record has one. */
    public Optional<Instant> latest() {
        return stats.isTimed() ? Optional.of(Instant.ofEpochMilli(stats.latest)) : Optional.empty();
    }

    /** How many partitions the target has, or will have. */
    public int partitionCount() {
        return target.partitions();
    }

    /** The most records that the target can hold already, by its offsets. */
    public long held() {
        return target.held();
    }

    /** The settings that the target will be created with, or empty if it exists. */
    public Optional<Map<String, String>> configToCreate() {
        return Optional.ofNullable(creation).map(topic -> Collections.unmodifiableMap(topic.configs()));
    }

    /** The replication factor that the target will be created with. It is empty for the cluster's, or if it exists. */
    public OptionalInt replicationFactor() {
        return creation == null || creation.replicationFactor() < 0
                ? OptionalInt.empty()
                : OptionalInt.of(creation.replicationFactor());
    }

    /** What becomes of the old topic's settings, if a snapshot has them. */
    public Optional<RecordedSettings> recordedSettings() {
        return Optional.ofNullable(recorded);
    }

    /** The caveats that apply, in the order of their declaration, each with its number. */
    public Map<Caveat, Long> caveats() {
        Map<Caveat, Long> caveats = new EnumMap<>(Caveat.class);
        if (request.partitioning == Partitioning.KEEP && target.partitions() != stats.archivedPartitions) {
            caveats.put(Caveat.PARTITION_COUNT_DIFFERS, (long) stats.archivedPartitions);
        }
        if (RecordPayload.sizeAlone(stats.largestRecord) > USUAL_REQUEST_LIMIT) {
            caveats.put(Caveat.LARGE_RECORD, stats.largestRecord);
        }
        long retention = target.cleansBy("delete") ? target.limit("retention.ms") : Long.MAX_VALUE;
        if (reach.soon().back() > retention) {
            caveats.put(Caveat.EXPIRES_SOON, retention);
        } else if (retention < Long.MAX_VALUE) {
            caveats.put(Caveat.EXPIRES, retention - Math.max(0, reach.back()));
        }
        if (stats.overflows(target)) {
            caveats.put(Caveat.EXCEEDS_RETENTION_BYTES, target.limit("retention.bytes"));
        }
        if (request.timestamps != Timestamps.NOW && stats.untimed > 0) {
            caveats.put(Caveat.NO_TIMESTAMP, stats.untimed);
        }
        if (stats.keyless > 0 && recorded != null && recorded.afterRecords().containsKey("cleanup.policy")) {
            caveats.put(Caveat.KEYLESS_COMPACTED, stats.keyless);
        }
        if (request.timestamps == Timestamps.KEEP && stats.brokerTimed > 0) {
            caveats.put(Caveat.LOG_APPEND_TIME, stats.brokerTimed);
        }
        return caveats;
    }
}
