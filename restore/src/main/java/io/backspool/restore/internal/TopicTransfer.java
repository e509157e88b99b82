package io.backspool.restore.internal;

import io.backspool.restore.RestoreRequest;
import io.backspool.restore.RestoreRequest.Mode;
import io.backspool.restore.RestoreRequest.Partitioning;
import io.backspool.restore.RestoreRequest.Timestamps;
import io.backspool.restore.TopicPlan;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/**
 * One target's share of a restore.
 *
 * @param creation how to create the target, if it is missing
 */
record TopicTransfer(
        RestoreRequest options,
        TargetTopic target,
        TopicStats load,
        ConfigConflict.Reach reach,
        @Nullable NewTopic creation)
        implements TopicPlan {
    private static final int USUAL_REQUEST_LIMIT = 100 << 20;

    /** How many of a partition's records are there already. */
    long done(int partition) {
        if (options.mode() == Mode.RESUME) {
            return target.held(partition);
        }
        ResumePoint point = load.resumed.get(partition);
        return point == null ? 0 : point.count();
    }

    /** The offset from which a partition may hold records that this run sends. */
    long nextOffset(int partition) {
        long end = target.ends().get(partition);
        ResumePoint point = load.resumed.get(partition);
        return point == null ? end : point.offset().orElse(end);
    }

    @Override
    public String name() {
        return target.name();
    }

    @Override
    public List<String> sources() {
        return List.copyOf(load.sources.keySet());
    }

    @Override
    public long records() {
        return load.records;
    }

    @Override
    public long done() {
        return IntStream.of(load.partitions()).mapToLong(this::done).sum();
    }

    @Override
    public long bytes() {
        return load.bytes();
    }

    @Override
    public List<Integer> partitions() {
        return IntStream.of(load.partitions()).boxed().toList();
    }

    @Override
    public Optional<Instant> earliest() {
        return load.isTimed() ? Optional.of(Instant.ofEpochMilli(load.earliest)) : Optional.empty();
    }

    @Override
    public Optional<Instant> latest() {
        return load.isTimed() ? Optional.of(Instant.ofEpochMilli(load.latest)) : Optional.empty();
    }

    @Override
    public int partitionCount() {
        return target.partitions();
    }

    @Override
    public long held() {
        return target.held();
    }

    @Override
    public Optional<Map<String, String>> configToCreate() {
        return Optional.ofNullable(creation).map(topic -> Collections.unmodifiableMap(topic.configs()));
    }

    @Override
    public Map<Caveat, Long> caveats() {
        Map<Caveat, Long> caveats = new EnumMap<>(Caveat.class);
        if (options.partitioning() == Partitioning.KEEP && target.partitions() != load.archivedPartitions) {
            caveats.put(Caveat.PARTITION_COUNT_DIFFERS, (long) load.archivedPartitions);
        }
        if (RecordPayload.sizeAlone(load.largestRecord) > USUAL_REQUEST_LIMIT) {
            caveats.put(Caveat.LARGE_RECORD, load.largestRecord);
        }
        long retention = target.cleansBy("delete") ? target.limit("retention.ms") : Long.MAX_VALUE;
        if (reach.soon().back() > retention) {
            caveats.put(Caveat.EXPIRES_SOON, retention);
        } else if (retention < Long.MAX_VALUE) {
            caveats.put(Caveat.EXPIRES, retention - Math.max(0, reach.back()));
        }
        if (load.overflows(target)) {
            caveats.put(Caveat.EXCEEDS_RETENTION_BYTES, target.limit("retention.bytes"));
        }
        if (options.timestamps() != Timestamps.NOW && load.untimed > 0) {
            caveats.put(Caveat.NO_TIMESTAMP, load.untimed);
        }
        if (options.timestamps() == Timestamps.KEEP && load.brokerTimed > 0) {
            caveats.put(Caveat.LOG_APPEND_TIME, load.brokerTimed);
        }
        return caveats;
    }
}
