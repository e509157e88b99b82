package io.backspool.clusterstate.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;

/**
 * Asks where many partitions stand, in a few requests for each broker. It remembers what it found, so that asking again
 * reads no record of a partition that has been idle. One thread uses it at a time.
 */
public final class OffsetsProbe implements AutoCloseable {
    private static final long FIRST_PAUSE_MILLIS = 100;

    private final ClusterConnection cluster;
    private final RecordsEndFinder recordsEnds;

    /** The last stable offsets that a wait has not seen move. */
    private final Map<TopicPartition, Long> stuck = new HashMap<>();

    /**
     * What a probe found.
     *
     * @param offsets of the partitions that answered
     * @param problems why the others did not
     * @param warnings why {@code recordsEnd} is only an upper bound in some, so that a marker may look like a record
     * @param estimated those partitions
     */
    public record Result(
            Map<TopicPartition, TopicState.Offsets> offsets,
            List<String> problems,
            List<String> warnings,
            Set<TopicPartition> estimated) {}

    /** A probe of a cluster, which stays open when the probe closes. */
    public OffsetsProbe(ClusterConnection cluster) {
        this.cluster = cluster;
        recordsEnds = new RecordsEndFinder(cluster.settings(), cluster.addresses());
    }

    /** A topic's ID as snapshots have it. */
    public static String idOf(TopicDescription topic) {
        return topic.topicId() == null || topic.topicId().equals(Uuid.ZERO_UUID)
                ? ""
                : topic.topicId().toString();
    }

    /** The offsets of all partitions of these topics. */
    public Result read(Collection<TopicDescription> topics) throws IOException {
        return read(topics, Duration.ZERO);
    }

    /**
     * The same, after waiting for the transactions that are open now to end. One that has outlasted a wait is not
     * waited for again.
     */
    public Result read(Collection<TopicDescription> topics, Duration patience) throws IOException {
        Failures failures = new Failures(cluster.settings(), "read the offsets of", "partition");
        Map<TopicPartition, String> ids = new HashMap<>();
        for (TopicDescription topic : topics) {
            for (TopicPartitionInfo info : topic.partitions()) {
                TopicPartition partition = new TopicPartition(topic.name(), info.partition());
                Node leader = info.leader();
                if (leader == null || leader.isEmpty()) {
                    failures.add(partition, "there is no leader.");
                } else {
                    ids.put(partition, idOf(topic));
                }
            }
        }
        Map<TopicPartition, Long> watermarks =
                list(ids.keySet(), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED, failures);
        Map<TopicPartition, Long> stable = lastStable(watermarks, patience, failures);
        Map<TopicPartition, RecordsEndFinder.Range> ranges = new HashMap<>();
        list(stable.keySet(), OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED, failures)
                .forEach((partition, start) -> ranges.put(
                        partition,
                        new RecordsEndFinder.Range(
                                ids.getOrDefault(partition, ""),
                                start,
                                Math.max(start, stable.getOrDefault(partition, start)))));
        RecordsEndFinder.Found found = recordsEnds.find(ranges);
        Map<TopicPartition, TopicState.Offsets> offsets = new HashMap<>();
        ranges.forEach((partition, range) -> offsets.put(
                partition,
                new TopicState.Offsets(
                        range.start(),
                        found.ends().getOrDefault(partition, range.end()),
                        range.end(),
                        Math.max(range.end(), watermarks.getOrDefault(partition, 0L)))));
        return new Result(offsets, failures.sentences(), found.warnings(), found.estimated());
    }

    private Map<TopicPartition, Long> lastStable(
            Map<TopicPartition, Long> watermarks, Duration patience, Failures failures) throws IOException {
        Map<TopicPartition, Long> stable =
                list(watermarks.keySet(), OffsetSpec.latest(), IsolationLevel.READ_COMMITTED, failures);
        stuck.entrySet().retainAll(stable.entrySet());
        long deadline = System.nanoTime() + patience.toNanos();
        for (long pause = FIRST_PAUSE_MILLIS; ; pause *= 2) {
            Set<TopicPartition> open = stable.entrySet().stream()
                    .filter(entry -> entry.getValue() < watermarks.getOrDefault(entry.getKey(), 0L))
                    .map(Map.Entry::getKey)
                    .filter(partition -> !stuck.containsKey(partition))
                    .collect(Collectors.toSet());
            long left = Duration.ofNanos(deadline - System.nanoTime()).toMillis();
            if (open.isEmpty() || left <= 0) {
                if (!patience.isZero()) {
                    open.forEach(partition -> stuck.put(partition, stable.get(partition)));
                }
                return stable;
            }
            sleep(Math.min(pause, left));
            stable.keySet().removeAll(open);
            stable.putAll(list(open, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED, failures));
        }
    }

    private static void sleep(long millis) throws InterruptedIOException {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw ClusterConnection.interrupted();
        }
    }

    private Map<TopicPartition, Long> list(
            Set<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation, Failures failures)
            throws IOException {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        if (partitions.isEmpty()) {
            return offsets;
        }
        ListOffsetsResult answer = cluster.admin()
                .listOffsets(
                        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> spec)),
                        new ListOffsetsOptions(isolation).timeoutMs(Failures.timeoutMillis(cluster.settings())));
        for (TopicPartition partition : partitions) {
            ListOffsetsResult.ListOffsetsResultInfo info = failures.await(partition, answer.partitionResult(partition));
            if (info != null) {
                offsets.put(partition, info.offset());
            }
        }
        return offsets;
    }

    @Override
    public void close() {
        recordsEnds.close();
    }
}
