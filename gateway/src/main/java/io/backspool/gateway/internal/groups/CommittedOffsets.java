package io.backspool.gateway.internal.groups;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The commits of one {@link Group}. They last as long as it does, and are never written to a file. */
final class CommittedOffsets {
    private static final int TOPIC_BYTES = 160;
    private static final int COMMIT_BYTES = 96;
    private static final int STRING_BYTES = 48;

    /**
     * One partition's commit. The leader epoch that came with it is not kept: it is the archived cluster's, and a client
     * that got it back would take the gateway's metadata for stale.
     */
    record Commit(long offset, String metadata) {
        Commit {
            // The literal is shared, so that empty metadata takes no heap.
            metadata = metadata.isEmpty() ? "" : metadata;
        }

        private long bytes() {
            return COMMIT_BYTES + (metadata.isEmpty() ? 0 : STRING_BYTES + 2L * metadata.length());
        }
    }

    private final Map<String, Map<Integer, Commit>> topics = new TreeMap<>();
    private long bytes;

    /** Stores a commit unless that takes more bytes than there is room for, and says whether it did. */
    boolean put(TopicPartition partition, Commit commit, long room) {
        Commit old = get(partition);
        long more = commit.bytes() - (old == null ? 0 : old.bytes());
        if (!topics.containsKey(partition.topic())) {
            more += TOPIC_BYTES + 2L * partition.topic().length();
        }
        if (more > room) {
            return false;
        }
        topics.computeIfAbsent(partition.topic(), topic -> new TreeMap<>()).put(partition.partition(), commit);
        bytes += more;
        return true;
    }

    @Nullable
    Commit get(TopicPartition partition) {
        return topics.getOrDefault(partition.topic(), Map.of()).get(partition.partition());
    }

    /** A copy of all commits, by topic and partition. */
    Map<TopicPartition, Commit> all() {
        Map<TopicPartition, Commit> all = new LinkedHashMap<>();
        topics.forEach((topic, commits) ->
                commits.forEach((partition, commit) -> all.put(new TopicPartition(topic, partition), commit)));
        return all;
    }

    boolean isEmpty() {
        return topics.isEmpty();
    }

    long bytes() {
        return bytes;
    }
}
