package io.backspool.text.internal;

import io.backspool.internal.log.RemoteShare;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The sum of a topic's partitions, as {@code ls --by-topic} shows it. What several stores hold counts for each. */
public record TopicTotals(
        String topic,
        long partitions,
        long generations,
        Optional<Instant> earliest,
        Optional<Instant> latest,
        long records,
        long bytes,
        long segments,
        long gaps,
        long remoteOnlyOffsets) {
    /** The totals of each topic, sorted by name. */
    public static List<TopicTotals> of(List<PartitionSummary> partitions) {
        return partitions.stream()
                .collect(Collectors.groupingBy(PartitionSummary::topic, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(TopicTotals::sum)
                .toList();
    }

    private static TopicTotals sum(List<PartitionSummary> rows) {
        return new TopicTotals(
                rows.get(0).topic(),
                rows.stream().map(PartitionSummary::partition).distinct().count(),
                rows.stream().map(PartitionSummary::generation).distinct().count(),
                rows.stream().flatMap(row -> row.earliest().stream()).min(Instant::compareTo),
                rows.stream().flatMap(row -> row.latest().stream()).max(Instant::compareTo),
                rows.stream().mapToLong(PartitionSummary::records).sum(),
                rows.stream().mapToLong(PartitionSummary::bytes).sum(),
                rows.stream().mapToLong(PartitionSummary::segments).sum(),
                rows.stream()
                        .flatMap(row -> row.notes().stream())
                        .filter(note -> note.kind() == Note.Kind.GAP)
                        .count(),
                rows.stream()
                        .mapToLong(row -> RemoteShare.of(row).lackingOffsets())
                        .sum());
    }
}
