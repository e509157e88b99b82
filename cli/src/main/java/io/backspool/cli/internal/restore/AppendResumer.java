package io.backspool.cli.internal.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.cli.internal.format.HumanFormat;
import io.backspool.model.ReplayedRecord;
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
    List<String> resolve(TargetReader reader, List<TopicTransfer> transfers) {
        List<String> refusals = new ArrayList<>();
        Set<TopicPartition> unused = new HashSet<>(points.keySet());
        for (TopicTransfer transfer : transfers) {
            for (int number : transfer.load().partitions()) {
                TopicPartition partition = new TopicPartition(transfer.target().name(), number);
                if (unused.remove(partition)) {
                    resolve(reader, transfer, requireNonNull(points.get(partition)))
                            .ifPresent(refusals::add);
                } else {
                    refusals.add("--resume-at leaves out " + partition + ". If it has got none of its records, add "
                            + partition + "=0.");
                }
            }
        }
        unused.forEach(partition -> refusals.add("--resume-at names " + partition
                + ", which the selection has no records for. Give the options of the first run."));
        return refusals;
    }

    private Optional<String> resolve(TargetReader reader, TopicTransfer transfer, ResumePoint point) {
        TopicPartition partition = point.partition();
        TopicStats load = transfer.load();
        long selected = load.records(partition.partition());
        if (point.count() > selected) {
            return Optional.of("Cannot resume at " + point + ": the selection has only " + HumanFormat.number(selected)
                    + " for it. Give the options of the first run, with a fixed window.");
        }
        if (!transfer.target().exists()) {
            return point.count() == 0
                    ? Optional.empty()
                    : Optional.of("Cannot resume at " + point + ": there is no such topic. Leave out --resume-at.");
        }
        if (point.offset().isEmpty()) {
            load.resumed.put(partition.partition(), point);
            return Optional.empty();
        }
        long from = point.offset().getAsLong();
        long end = requireNonNull(reader.settledEnds(List.of(partition)).get(partition));
        String byHand = " count how many of its selected records the partition holds, and give that with no offset";
        if (from > end || !followsLastCounted(reader, partition, from)) {
            return Optional.of("Cannot resume: " + partition + " does not have the selection's record number "
                    + HumanFormat.number(point.count()) + " just before offset " + HumanFormat.number(from)
                    + ". Give the options of the first run, with a fixed window. If these are,"
                    + byHand + ": " + partition + "=COUNT.");
        }
        List<SentRecordHash> expected = candidates.getOrDefault(partition, List.of());
        TailMatcher tail = new TailMatcher(expected, from, end).read(reader, partition, transfer.target());
        long count = point.count() + tail.arrived();
        Optional<String> doubt = tail.arrived() == expected.size() && count < selected
                ? Optional.of(partition + " has come further than " + point + " accounts for.")
                : tail.doubt();
        load.resumed.put(partition.partition(), new ResumePoint(partition, count, OptionalLong.of(tail.nextOffset())));
        return doubt.map(
                reason -> reason + " To go on," + byHand + ". Those found make " + partition + "=" + count + ".");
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
