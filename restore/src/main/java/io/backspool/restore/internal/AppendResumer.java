package io.backspool.restore.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.model.ReplayedRecord;
import io.backspool.restore.Refusal;
import io.backspool.restore.Refusal.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Works out where an append goes on, from the points that the failed run printed and what the targets hold since. */
final class AppendResumer {
    /** More than a restore ever has unacknowledged. */
    private static final int MAX_CANDIDATES = 2 * RecoveringProducer.MAX_PENDING_RECORDS;

    private final Map<TopicPartition, ResumePoint> points;
    private final Map<TopicPartition, SentRecordHash> lastCounted = new HashMap<>();
    private final Map<TopicPartition, List<SentRecordHash>> candidates = new HashMap<>();
    private int candidateCount;

    AppendResumer(List<String> items) {
        points = ResumePoint.parse(items);
    }

    boolean isAsked() {
        return !points.isEmpty();
    }

    /** Notes a selected record, which is the {@code count}th for its partition, if it lies around a point. */
    void see(TopicPartition partition, long count, ReplayedRecord record, boolean keepsTime) {
        ResumePoint point = points.get(partition);
        if (point == null || count < point.count()) {
            return;
        }
        if (count == point.count()) {
            lastCounted.put(partition, SentRecordHash.of(record, keepsTime));
        } else if (candidateCount < MAX_CANDIDATES || count == point.count() + 1) {
            candidateCount++;
            candidates.computeIfAbsent(partition, key -> new ArrayList<>()).add(SentRecordHash.of(record, keepsTime));
        }
    }

    /** Tells each load where its partitions stand, and returns the reasons to refuse. */
    List<Refusal> resolve(TargetReader reader, List<TopicTransfer> transfers) {
        List<Refusal> refusals = new ArrayList<>();
        Set<TopicPartition> unused = new HashSet<>(points.keySet());
        for (TopicTransfer transfer : transfers) {
            for (int number : transfer.load().partitions()) {
                TopicPartition partition = new TopicPartition(transfer.target().name(), number);
                if (unused.remove(partition)) {
                    resolve(reader, transfer, requireNonNull(points.get(partition)))
                            .ifPresent(refusals::add);
                } else {
                    refusals.add(new Refusal(
                            Kind.POINT_MISSING, partition.topic(), Map.of("partition", String.valueOf(number))));
                }
            }
        }
        unused.forEach(partition -> refusals.add(new Refusal(
                Kind.POINT_UNUSED, partition.topic(), Map.of("partition", String.valueOf(partition.partition())))));
        return refusals;
    }

    private Optional<Refusal> resolve(TargetReader reader, TopicTransfer transfer, ResumePoint point) {
        TopicPartition partition = point.partition();
        TopicStats load = transfer.load();
        long selected = load.records(partition.partition());
        if (point.count() > selected) {
            return Optional.of(new Refusal(
                    Kind.POINT_BEYOND_SELECTION,
                    partition.topic(),
                    Map.of("point", String.valueOf(point), "selected", String.valueOf(selected))));
        }
        if (!transfer.target().exists()) {
            return point.count() == 0
                    ? Optional.empty()
                    : Optional.of(new Refusal(
                            Kind.POINT_WITHOUT_TOPIC, partition.topic(), Map.of("point", String.valueOf(point))));
        }
        if (point.offset().isEmpty()) {
            load.resumed.put(partition.partition(), point);
            return Optional.empty();
        }
        long from = point.offset().getAsLong();
        long end = requireNonNull(reader.settledEnds(List.of(partition)).get(partition));
        if (from > end || !followsLastCounted(reader, partition, from)) {
            return Optional.of(new Refusal(
                    Kind.POINT_MISMATCH,
                    partition.topic(),
                    Map.of(
                            "partition",
                            String.valueOf(partition.partition()),
                            "count",
                            String.valueOf(point.count()),
                            "offset",
                            String.valueOf(from))));
        }
        List<SentRecordHash> expected = candidates.getOrDefault(partition, List.of());
        TailMatcher tail = new TailMatcher(expected, from, end).read(reader, partition, transfer.target());
        long count = point.count() + tail.arrived();
        Optional<String> doubt = tail.arrived() == expected.size() && count < selected
                ? Optional.of(partition + " has come further than " + point + " accounts for.")
                : tail.doubt();
        load.resumed.put(partition.partition(), new ResumePoint(partition, count, OptionalLong.of(tail.nextOffset())));
        return doubt.map(reason -> new Refusal(
                Kind.POINT_UNCERTAIN,
                partition.topic(),
                Map.of(
                        "partition",
                        String.valueOf(partition.partition()),
                        "count",
                        String.valueOf(count),
                        "reason",
                        reason)));
    }

    private boolean followsLastCounted(TargetReader reader, TopicPartition partition, long offset) {
        SentRecordHash last = lastCounted.get(partition);
        if (last == null) {
            return true;
        }
        List<SentRecordHash> stored = new ArrayList<>();
        return offset > 0
                && reader.read(partition, offset - 1, offset, (at, record) -> stored.add(record))
                && stored.stream().anyMatch(last::matches);
    }
}
