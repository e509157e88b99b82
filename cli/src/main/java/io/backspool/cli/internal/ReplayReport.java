package io.backspool.cli.internal;

import io.backspool.Query;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.time.TimePrinter;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** What a replay says on standard error before and after its records. */
final class ReplayReport {
    private final Query query;
    private final TimePrinter times;

    ReplayReport(Query query, TimePrinter times) {
        this.query = query;
        this.times = times;
    }

    /** The window as it was understood, so that a wrong zone or unit shows at once. */
    Optional<String> window() {
        if (query.from().isEmpty() && query.to().isEmpty()) {
            return Optional.empty();
        }
        boolean reachesBack = query.from().filter(Instant.EPOCH::isAfter).isPresent()
                || query.to().filter(to -> !to.isAfter(Instant.EPOCH)).isPresent();
        return Optional.of("Window: from " + query.from().map(times::print).orElse("the beginning") + " to "
                + query.to().map(to -> times.print(to) + " (exclusive)").orElse("the end") + "."
                + (reachesBack ? " Records dated before 1970 are in no window." : ""));
    }

    String summary(long records, List<PartitionSummary> partitions) {
        if (records > 0 || query.limit().equals(OptionalLong.of(0))) {
            return "Replayed " + HumanFormat.count(records, "record") + ".";
        }
        if (query.cursor().isPresent() || query.follows()) {
            return "No new records.";
        }
        return nothing(partitions);
    }

    /** Why a selection of these partitions is empty. */
    String nothing(List<PartitionSummary> partitions) {
        List<PartitionSummary> held = partitions.stream()
                .filter(each -> query.generation().orElse(each.generation()) == each.generation() && each.records() > 0)
                .toList();
        if (held.isEmpty()) {
            return "No records: the store is empty, as far as it was selected.";
        }
        return "No records match. The store covers " + span(held) + ", in the selected partitions.";
    }

    private String span(List<PartitionSummary> partitions) {
        long first = partitions.stream()
                .flatMapToLong(each -> each.firstOffset().stream())
                .min()
                .orElse(0);
        long last = partitions.stream()
                .flatMapToLong(each -> each.lastOffset().stream())
                .max()
                .orElse(0);
        String offsets = "offsets " + HumanFormat.number(first) + " to " + HumanFormat.number(last);
        Optional<Instant> earliest =
                partitions.stream().flatMap(each -> each.earliest().stream()).min(Comparator.naturalOrder());
        Optional<Instant> latest =
                partitions.stream().flatMap(each -> each.latest().stream()).max(Comparator.naturalOrder());
        if (earliest.isEmpty() || latest.isEmpty()) {
            return offsets + ", with no timestamps";
        }
        return times.print(earliest.get()) + " to " + times.print(latest.get()) + ", " + offsets;
    }
}
