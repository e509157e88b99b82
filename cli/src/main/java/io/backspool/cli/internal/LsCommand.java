package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.internal.log.RemoteShare;
import io.backspool.model.BadInputException;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.TopicTotals;
import io.backspool.text.internal.json.PartitionsJson;
import io.backspool.text.internal.time.TimePrinter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool ls}. */
@Command(
        name = "ls",
        description = "Lists a store's partitions, with their offsets, time span, size and gaps.",
        footer = {
            "%nExamples:",
            "  backspool ls --store /var/lib/backspool",
            "  backspool ls --store /var/lib/backspool --by-topic",
            "  backspool ls --store /var/lib/backspool --json | jq 'map(.records) | add'"
        })
final class LsCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final InstantSource clock;

    @Mixin
    private final StoreOptions stores = new StoreOptions();

    @Mixin
    private final TopicOptions topics = new TopicOptions();

    @Option(names = "--by-topic", description = "Sum up each topic in one row.")
    private boolean byTopic;

    @Mixin
    private final ZoneOption zone = new ZoneOption();

    @Option(names = "--json", description = "Print a JSON array instead of a table.")
    private boolean json;

    LsCommand(Terminal terminal, InstantSource clock) {
        this.clock = clock;
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        List<PartitionSummary> partitions;
        Optional<String> snapshots;
        try (Archive archive = stores.open(terminal)) {
            partitions = topics.partitions(archive);
            snapshots = json ? Optional.empty() : snapshots(archive);
        }
        if (json && byTopic) {
            PartitionsJson.writeTopics(TopicTotals.of(partitions), terminal.out());
        } else if (json) {
            PartitionsJson.write(partitions, terminal.out());
        } else if (partitions.isEmpty()) {
            terminal.say(topics.narrows() ? "No topic is selected." : "The store is empty.");
        } else {
            String text = byTopic
                    ? topicTable(TopicTotals.of(partitions)) + noteCount(partitions)
                    : table(partitions) + notes(partitions);
            terminal.out().write(text.getBytes(UTF_8));
            terminal.out().flush();
            terminal.say(total(partitions) + freshness(partitions));
        }
        snapshots.ifPresent(terminal::say);
        partitions.stream()
                .map(RemoteShare::of)
                .filter(remote -> !remote.lacking().isEmpty())
                .map(RemoteShare::url)
                .distinct()
                .forEach(url -> terminal.say("The counts leave out what only the bucket holds. Add --store "
                        + UserText.quote(url) + " to see it."));
        long damaged = partitions.stream().mapToLong(row -> row.damage().size()).sum();
        if (damaged > 0) {
            terminal.error("The counts leave out " + HumanFormat.count(damaged, "range")
                    + " that cannot be read. `backspool verify` says more.");
            return ExitCode.FAILED;
        }
        return ExitCode.DONE;
    }

    private String table(List<PartitionSummary> partitions) {
        TextTable<PartitionSummary> table = new TextTable<>();
        table.left("PARTITION", row -> row.topic() + "-" + row.partition());
        if (partitions.stream().anyMatch(row -> row.generation() > 0)) {
            table.right("GEN", row -> Integer.toString(row.generation()));
        }
        table.right("OFFSETS", LsCommand::offsets);
        table.left("EARLIEST", row -> row.earliest().map(this::toTheSecond).orElse("-"));
        table.left("LATEST", row -> row.latest().map(this::toTheSecond).orElse("-"));
        table.right("RECORDS", row -> HumanFormat.number(row.records()));
        table.right("SIZE", row -> HumanFormat.size(row.bytes()));
        table.right("SEGS", row -> HumanFormat.number(row.segments()));
        if (partitions.stream().anyMatch(row -> gaps(row) > 0)) {
            table.right("GAPS", row -> HumanFormat.number(gaps(row)));
        }
        if (partitions.stream().anyMatch(row -> RemoteShare.of(row).lackingOffsets() > 0)) {
            table.right(
                    "REMOTE ONLY", row -> HumanFormat.number(RemoteShare.of(row).lackingOffsets()));
        }
        if (partitions.stream().map(PartitionSummary::store).distinct().count() > 1) {
            table.left("STORE", row -> row.store().toString());
        }
        return table.render(partitions);
    }

    private String topicTable(List<TopicTotals> totals) {
        TextTable<TopicTotals> table = new TextTable<>();
        table.left("TOPIC", TopicTotals::topic);
        table.right("PARTITIONS", row -> HumanFormat.number(row.partitions()));
        if (totals.stream().anyMatch(row -> row.generations() > 1)) {
            table.right("GENS", row -> HumanFormat.number(row.generations()));
        }
        table.left("EARLIEST", row -> row.earliest().map(this::toTheSecond).orElse("-"));
        table.left("LATEST", row -> row.latest().map(this::toTheSecond).orElse("-"));
        table.right("RECORDS", row -> HumanFormat.number(row.records()));
        table.right("SIZE", row -> HumanFormat.size(row.bytes()));
        if (totals.stream().anyMatch(row -> row.gaps() > 0)) {
            table.right("GAPS", row -> HumanFormat.number(row.gaps()));
        }
        if (totals.stream().anyMatch(row -> row.remoteOnlyOffsets() > 0)) {
            table.right("REMOTE ONLY", row -> HumanFormat.number(row.remoteOnlyOffsets()));
        }
        return table.render(totals);
    }

    /** The manifests tell the span of the snapshots, so none is decoded. */
    private Optional<String> snapshots(Archive archive) throws IOException {
        List<PartitionSummary> writers;
        try {
            writers = archive.partitions(Query.topics(SnapshotHistory.TOPIC));
        } catch (BadInputException none) {
            return Optional.empty();
        }
        if (writers.stream().anyMatch(writer -> !writer.damage().isEmpty())) {
            terminal.warn("Some snapshots cannot be read. `backspool verify` says more.");
        }
        TopicTotals all = TopicTotals.of(writers).get(0);
        return all.earliest()
                .flatMap(first -> all.latest()
                        .map(last -> "Snapshots of topics and groups reach from " + toTheSecond(first) + " to "
                                + toTheSecond(last) + " (" + HumanFormat.size(all.bytes()) + ")."));
    }

    private String toTheSecond(Instant time) {
        return new TimePrinter(zone.zone()).print(time.truncatedTo(ChronoUnit.SECONDS));
    }

    private static long gaps(PartitionSummary row) {
        return row.notes().stream().filter(note -> note.kind() == Note.Kind.GAP).count();
    }

    /** The age of the latest record makes a stalled archive stand out. */
    private String freshness(List<PartitionSummary> rows) {
        return rows.stream()
                .flatMap(row -> row.latest().stream())
                .max(Comparator.naturalOrder())
                .map(latest -> clock.instant().getEpochSecond() - latest.getEpochSecond())
                .map(seconds -> seconds < 0
                        ? " The latest record lies in the future."
                        : " The latest record is " + HumanFormat.duration(Duration.ofSeconds(Math.max(1, seconds)))
                                + " old.")
                .orElse("");
    }

    private static String total(List<PartitionSummary> rows) {
        long partitions = rows.stream()
                .map(row -> Map.entry(row.topic(), row.partition()))
                .distinct()
                .count();
        return HumanFormat.count(
                        rows.stream().mapToLong(PartitionSummary::records).sum(), "record") + " ("
                + HumanFormat.size(
                        rows.stream().mapToLong(PartitionSummary::bytes).sum()) + ") in "
                + HumanFormat.count(partitions, "partition") + " of "
                + HumanFormat.count(
                        rows.stream().map(PartitionSummary::topic).distinct().count(), "topic") + ".";
    }

    /** Offsets have no separators, so that they can be pasted into options. */
    private static String offsets(PartitionSummary row) {
        if (row.firstOffset().isEmpty() || row.lastOffset().isEmpty()) {
            return "-";
        }
        return row.firstOffset().getAsLong() + "-" + row.lastOffset().getAsLong();
    }

    private static String noteCount(List<PartitionSummary> partitions) {
        long notes = partitions.stream().mapToLong(row -> row.notes().size()).sum();
        return notes == 0
                ? ""
                : "\nWithout --by-topic, it lists " + HumanFormat.count(notes, "note") + " on gaps and doubts.\n";
    }

    private static String notes(List<PartitionSummary> partitions) {
        StringBuilder text = new StringBuilder();
        for (PartitionSummary row : partitions) {
            String name = HumanFormat.partition(row.topic(), row.partition(), row.generation());
            row.notes()
                    .forEach(note ->
                            text.append(name).append(" has ").append(note).append(".\n"));
            RemoteShare remote = RemoteShare.of(row);
            remote.lacking()
                    .forEach(range -> text.append(name + " has offsets " + HumanFormat.number(range.from()) + " to "
                            + HumanFormat.number(range.to() - 1) + " only in " + remote.url() + ".\n"));
        }
        return text.isEmpty() ? "" : "\n" + text;
    }
}
