package io.backspool.cli.internal.restore;

import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/**
 * One target's share of a restore.
 *
 * @param creation how to create the target, if it is missing
 */
record TopicTransfer(
        TargetTopic target,
        TopicStats load,
        ConfigConflict.Reach reach,
        @Nullable NewTopic creation) {
    /** How many of a partition's records are there already. */
    long done(RestoreOptions options, int partition) {
        if (options.resume) {
            return target.held(partition);
        }
        ResumePoint point = load.resumed.get(partition);
        return point == null ? 0 : point.count();
    }

    long done(RestoreOptions options) {
        return IntStream.of(load.partitions())
                .mapToLong(partition -> done(options, partition))
                .sum();
    }

    /** The offset from which a partition may hold records that this run sends. */
    long nextOffset(int partition) {
        long end = target.ends().get(partition);
        ResumePoint point = load.resumed.get(partition);
        return point == null ? end : point.offset().orElse(end);
    }

    boolean expiresSoon() {
        return target.cleansBy("delete") && reach.soon().back() > target.limit("retention.ms");
    }
}
