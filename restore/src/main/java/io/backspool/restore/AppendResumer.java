package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.model.ReplayedRecord;
import io.backspool.restore.RestoreRefusal.BadResumePoint;
import io.backspool.restore.RestoreRefusal.PointFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/** Works out where an append goes on, from the points that the failed run printed and what the targets hold since. */
final class AppendResumer {
    /** More than a restore ever has unacknowledged. */
    private static final int MAX_CANDIDATES = 2 * RecoveringProducer.MAX_PENDING_RECORDS;

    private final Map<TopicPartition, ResumePoint> points = new LinkedHashMap<>();
    private final Map<TopicPartition, SentRecordHash> lastCounted = new HashMap<>();
    private final Map<TopicPartition, List<SentRecordHash>> candidates = new HashMap<>();
    private int candidateCount;

    AppendResumer(List<ResumePoint> given) {
        given.forEach(point -> points.put(point.id(), point));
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

    /** Tells each topic where its partitions stand, and returns the reasons to refuse. */
    List<RestoreRefusal> resolve(TargetReader reader, List<TopicPlan> topics) {
        List<RestoreRefusal> refusals = new ArrayList<>();
        Map<TopicPartition, ResumePoint> unused = new LinkedHashMap<>(points);
        for (TopicPlan plan : topics) {
            for (int number : plan.stats.partitions()) {
                ResumePoint point = unused.remove(new TopicPartition(plan.name(), number));
                if (point == null) {
                    ResumePoint start = new ResumePoint(plan.name(), number, 0, OptionalLong.empty());
                    refusals.add(new BadResumePoint(start, PointFault.MISSING, plan.stats.records(number)));
                } else {
                    resolve(reader, plan, point).ifPresent(refusals::add);
                }
            }
        }
        unused.values().forEach(point -> refusals.add(new BadResumePoint(point, PointFault.UNUSED, 0)));
        return refusals;
    }

    private Optional<RestoreRefusal> resolve(TargetReader reader, TopicPlan plan, ResumePoint point) {
        TopicPartition partition = point.id();
        long selected = plan.stats.records(point.partition());
        if (point.count() > selected) {
            return Optional.of(new BadResumePoint(point, PointFault.BEYOND_SELECTION, selected));
        }
        if (!plan.target.exists()) {
            return point.count() == 0
                    ? Optional.empty()
                    : Optional.of(new BadResumePoint(point, PointFault.NO_TOPIC, selected));
        }
        if (point.offset().isEmpty()) {
            plan.stats.resumed.put(point.partition(), point);
            return Optional.empty();
        }
        long from = point.offset().getAsLong();
        long end = requireNonNull(reader.replicatedEnds(List.of(partition)).get(partition));
        if (from > end || !followsLastCounted(reader, partition, from)) {
            return Optional.of(new BadResumePoint(point, PointFault.MISMATCH, selected));
        }
        List<SentRecordHash> expected = candidates.getOrDefault(partition, List.of());
        TailMatcher tail = new TailMatcher(expected, from, end).read(reader, partition, plan.target);
        ResumePoint found = new ResumePoint(
                point.topic(), point.partition(), point.count() + tail.arrived(), OptionalLong.of(tail.nextOffset()));
        Optional<String> doubt = tail.arrived() == expected.size() && found.count() < selected
                ? Optional.of(partition + " has come further than " + point + " accounts for.")
                : tail.doubt();
        plan.stats.resumed.put(point.partition(), found);
        return doubt.map(reason -> new RestoreRefusal.UncertainResumePoint(found, reason));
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
