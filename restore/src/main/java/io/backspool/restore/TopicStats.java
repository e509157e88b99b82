package io.backspool.restore;

import io.backspool.clusterstate.internal.TopicState;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.ReplayedRecord;
import io.backspool.model.TimestampType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a selection holds for one target topic. It is counted in a pass of its own, before anything is sent. */
final class TopicStats {
    /** The archived topics that go there, each with the generations that have selected records. */
    final SortedMap<String, SortedSet<Integer>> sources = new TreeMap<>();

    /** The source as a snapshot has it, if there is just one source. */
    @Nullable
    TopicState recorded;

    /** How many partitions the sources have. */
    int archivedPartitions;

    /** One more than the highest partition that is selected. */
    int selectedPartitions;

    long records;
    long untimed;
    long keyless;
    long brokerTimed;
    long largestRecord;
    long earliest = Long.MAX_VALUE;
    long latest = ArchivedRecord.NO_TIMESTAMP;

    /** The partitions whose last record in the target is the one that the selection has in that place. */
    final BitSet agreeing = new BitSet();

    /** Where an append that resumes stands, by partition. */
    final Map<Integer, ResumePoint> resumed = new HashMap<>();

    private long[] counts = new long[0];
    private long[] bytes = new long[0];

    /** Counts a record that goes to a partition, and returns how many go there so far. */
    long add(ReplayedRecord record, int partition) {
        if (partition >= counts.length) {
            counts = Arrays.copyOf(counts, partition + 1);
            bytes = Arrays.copyOf(bytes, partition + 1);
        }
        long size = RecordPayload.size(record);
        records++;
        bytes[partition] += size;
        largestRecord = Math.max(largestRecord, size);
        keyless += record.key() == null ? 1 : 0;
        brokerTimed += record.timestampType() == TimestampType.LOG_APPEND ? 1 : 0;
        if (record.timestamp() < 0) {
            untimed++;
        } else {
            earliest = Math.min(earliest, record.timestamp());
            latest = Math.max(latest, record.timestamp());
        }
        return ++counts[partition];
    }

    boolean isTimed() {
        return untimed < records;
    }

    long records(int partition) {
        return partition < counts.length ? counts[partition] : 0;
    }

    /** The partitions that get records. */
    int[] partitions() {
        return IntStream.range(0, counts.length)
                .filter(partition -> counts[partition] > 0)
                .toArray();
    }

    long bytes() {
        return Arrays.stream(bytes).sum();
    }

    /** Whether a partition gets more than the target's {@code retention.bytes} keeps. */
    boolean overflows(TargetTopic target) {
        return target.cleansBy("delete") && largestPartitionBytes() > target.limit("retention.bytes");
    }

    long largestPartitionBytes() {
        return Arrays.stream(bytes).max().orElse(0);
    }
}
