package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.Archive;
import io.backspool.cli.internal.json.PartitionsJson;
import io.backspool.cli.internal.time.TimePrinter;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.util.List;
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
            "  backspool ls --store /var/lib/backspool --json | jq 'map(.records) | add'"
        })
final class LsCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private final StoreOptions stores = new StoreOptions();

    @Mixin
    private final ZoneOption zone = new ZoneOption();

    @Option(names = "--json", description = "Print a JSON array instead of a table.")
    private boolean json;

    LsCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        List<PartitionSummary> partitions;
        try (Archive archive = stores.open(terminal)) {
            partitions = archive.partitions();
        }
        if (json) {
            PartitionsJson.write(partitions, terminal.out());
        } else if (partitions.isEmpty()) {
            terminal.say("The store is empty.");
        } else {
            terminal.out().write(table(partitions).getBytes(UTF_8));
        }
        return ExitCode.DONE;
    }

    private String table(List<PartitionSummary> partitions) {
        TimePrinter times = new TimePrinter(zone.zone());
        Table<PartitionSummary> table = new Table<>();
        table.left("TOPIC", PartitionSummary::topic);
        table.right("PARTITION", row -> Integer.toString(row.partition()));
        if (partitions.stream().anyMatch(row -> row.generation() > 0)) {
            table.right("GENERATION", row -> Integer.toString(row.generation()));
        }
        table.right("OFFSETS", LsCommand::offsets);
        table.left("EARLIEST", row -> row.earliest().map(times::print).orElse("-"));
        table.left("LATEST", row -> row.latest().map(times::print).orElse("-"));
        table.right("RECORDS", row -> Words.number(row.records()));
        table.right("SIZE", row -> Words.size(row.bytes()));
        table.right("SEGMENTS", row -> Words.number(row.segments()));
        table.right(
                "GAPS",
                row -> Words.number(row.notes().stream()
                        .filter(note -> note.kind() == Note.Kind.GAP)
                        .count()));
        if (partitions.stream().map(PartitionSummary::store).distinct().count() > 1) {
            table.left("STORE", row -> row.store().toString());
        }
        return table.render(partitions) + notes(partitions);
    }

    /** Offsets have no separators, so that they can be pasted into options. */
    private static String offsets(PartitionSummary row) {
        if (row.firstOffset().isEmpty() || row.lastOffset().isEmpty()) {
            return "-";
        }
        return row.firstOffset().getAsLong() + "-" + row.lastOffset().getAsLong();
    }

    private static String notes(List<PartitionSummary> partitions) {
        StringBuilder text = new StringBuilder();
        for (PartitionSummary row : partitions) {
            String name = row.topic() + "-" + row.partition()
                    + (row.generation() == 0 ? "" : ", generation " + row.generation() + ",");
            row.notes()
                    .forEach(note ->
                            text.append(name).append(" has ").append(note).append(".\n"));
        }
        return text.isEmpty() ? "" : "\n" + text;
    }
}
