package io.backspool.cli.internal.restore;

import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/**
 * One target's share of a restore.
 *
 * @param creation how to create the target, if it is missing
 */
record Transfer(
        Target target,
        Load load,
        Misfit.Reach reach,
        @Nullable NewTopic creation) {
    /** How many of a partition's records are there already. */
    long done(RestoreOptions options, int partition) {
        return options.resume ? target.held(partition) : 0;
    }

    long done(RestoreOptions options) {
        return options.resume ? target.held() : 0;
    }

    boolean expiresSoon() {
        return target.cleansBy("delete") && reach.soon().back() > target.limit("retention.ms");
    }
}
