package io.backspool.restore;

import io.backspool.model.BadInputException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * A topic of the cluster, as it is or as it would be created.
 *
 * @param starts each partition's first offset
 * @param ends the offset that each partition's next record gets
 * @param config every setting that applies, the cluster's defaults too
 * @param own those that are set on the topic itself, if it exists
 */
record TargetTopic(
        String name,
        boolean exists,
        List<Long> starts,
        List<Long> ends,
        Map<String, String> config,
        Map<String, String> own) {
    static TargetTopic missing(String name, int partitions, Map<String, String> config) {
        List<Long> zeros = Collections.nCopies(partitions, 0L);
        return new TargetTopic(name, false, zeros, zeros, config, Map.of());
    }

    int partitions() {
        return ends.size();
    }

    Stream<TopicPartition> ids() {
        return IntStream.range(0, partitions()).mapToObj(partition -> new TopicPartition(name, partition));
    }

    /** How many offsets a partition has in use. Each is a record, unless transactions or compaction took it. */
    long held(int partition) {
        return ends.get(partition) - starts.get(partition);
    }

    long held() {
        return IntStream.range(0, partitions()).mapToLong(this::held).sum();
    }

    /** Whether the cluster has said that records keep the timestamps that they are sent with. */
    boolean keepsTimestamps() {
        return "CreateTime".equals(config.get("message.timestamp.type"));
    }

    boolean cleansBy(String policy) {
        return config.getOrDefault("cleanup.policy", "delete").contains(policy);
    }

    /** A numeric limit, or {@link Long#MAX_VALUE} if there is none. */
    long limit(String setting) {
        String value = config.getOrDefault(setting, "-1");
        try {
            long limit = Long.parseLong(value.strip());
            return limit < 0 ? Long.MAX_VALUE : limit;
        } catch (NumberFormatException e) {
            throw new BadInputException(setting + "=" + value + " for " + name + " is not a whole number. Correct it.");
        }
    }

    /** Whether the cluster has said that there is no limit. */
    boolean isUnlimited(String setting) {
        return config.containsKey(setting) && limit(setting) == Long.MAX_VALUE;
    }
}
