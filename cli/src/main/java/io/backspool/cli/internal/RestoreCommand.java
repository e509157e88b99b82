package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cli.internal.format.HumanFormat;
import io.backspool.cli.internal.json.LineDefaults;
import io.backspool.cli.internal.restore.Restore;
import io.backspool.cli.internal.restore.RestoreOptions;
import io.backspool.cli.internal.restore.TargetCluster;
import io.backspool.cli.internal.time.TimeParser;
import io.backspool.cli.internal.time.TimePrinter;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool restore}. */
@Command(
        name = "restore",
        description =
                "Sends archived records to Kafka, where they get new offsets. Without --execute, it only prints the plan.",
        footer = {
            "%nExamples:",
            "  backspool restore --store archive -t orders -b kafka:9092 --execute",
            "  backspool restore --store archive -t orders -b kafka:9092 --execute --resume",
            "  backspool restore --store archive -t orders --last 17m --rename orders=retry -b kafka:9092",
            "  jq -c 'select(.key != null)' orders.jsonl | backspool restore --from-file - -b kafka:9092"
        })
final class RestoreCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final InstantSource clock;

    @Option(names = "--store", paramLabel = "DIR", description = "A store. Repeat it to read several as one.")
    private List<Path> stores = new ArrayList<>();

    @Option(
            names = "--from-file",
            paramLabel = "FILE",
            description = "JSON Lines instead of a store, or - for standard input.")
    private @Nullable Path file;

    @Option(names = "--all-topics", description = "Every topic but Kafka's internal ones.")
    private boolean allTopics;

    @Mixin
    private final RawBytesOption rawBytes = new RawBytesOption();

    @Mixin
    private final SelectionOptions selection = new SelectionOptions();

    @Mixin
    private final ZoneOption zone = new ZoneOption();

    @Mixin
    private final ReadOptions reading = new ReadOptions();

    @Mixin
    private final RestoreOptions options = new RestoreOptions();

    @Mixin
    private final ExecuteOptions execution = new ExecuteOptions();

    RestoreCommand(Terminal terminal, InstantSource clock) {
        this.terminal = terminal;
        this.clock = clock;
    }

    @Override
    public Integer call() throws IOException {
        TimeParser times = new TimeParser(zone.zone(), clock.instant());
        Query query = reading.apply(selection.query(times, false));
        checkSource();
        if (file == null) {
            try (Archive archive = StoreOptions.open(stores, terminal);
                    TargetCluster cluster = TargetCluster.connect(options, terminal::warn)) {
                return restore(cluster, archive, query);
            }
        }
        try (JsonLinesInput records = new JsonLinesInput(terminal, file, rawBytes.isSet());
                TargetCluster cluster = TargetCluster.connect(options, terminal::warn);
                TemporaryStore store = new TemporaryStore()) {
            if (store.fill(records, new LineDefaults(selection.onlyTopic(), null, times)) == 0) {
                terminal.say("There are no records in " + records.name() + ". Nothing was sent.");
                return ExitCode.DONE;
            }
            try (Archive archive = StoreOptions.open(List.of(store.path()), terminal)) {
                return restore(cluster, archive, query);
            }
        }
    }

    private void checkSource() {
        if (stores.isEmpty() == (file == null)) {
            throw new BadInputException("Give either --store or --from-file.");
        }
        if (allTopics && selection.namesTopics()) {
            throw new BadInputException("--all-topics goes with neither --topic nor --include. Give only one.");
        }
        if (file == null && !allTopics && !selection.namesTopics()) {
            throw TopicOptions.noneNamed();
        }
        if (file == null && rawBytes.isSet()) {
            throw new BadInputException("--raw-bytes goes only with --from-file.");
        }
        if (file != null && selection.namesOffsets()) {
            throw new BadInputException(
                    "--from-file ignores the records' offsets. Select by offset in the replay that wrote it.");
        }
    }

    private int restore(TargetCluster cluster, Archive archive, Query query) throws IOException {
        Restore restore = new Restore(cluster, options, clock);
        ReplayReport report = new ReplayReport(query, new TimePrinter(zone.zone()));
        try (Replay replay = restore.open(archive, query)) {
            try (ProgressLine progress = ProgressLine.of(terminal, "Planning", "records")) {
                restore.plan(archive, query, selection.takesAllGenerations(), progress::step);
            }
            if (restore.isEmpty()) {
                report.window().ifPresent(terminal::say);
                return finish(
                        report.nothing(archive.partitions(query)) + " Nothing was sent.",
                        restore.damagedRanges(),
                        restore.isExact());
            }
            terminal.print("Cluster: " + restore.cluster() + ".");
            terminal.print(report.window().orElse("Window: from the beginning to the end."));
            restore.describe(new TimePrinter(zone.zone())).forEach(terminal::print);
            if (!execution.executes()) {
                return finish(
                        "Would restore " + HumanFormat.count(restore.selected() - restore.done(), "record")
                                + ". Nothing was sent: add --execute.",
                        restore.damagedRanges(),
                        restore.isExact());
            }
            return GracefulShutdown.around(() -> execute(restore, replay), Thread.currentThread()::interrupt);
        }
    }

    private int execute(Restore restore, Replay replay) throws IOException {
        long left = restore.selected() - restore.done();
        String earlier =
                restore.done() == 0 ? "" : " An earlier run had restored " + HumanFormat.number(restore.done()) + ".";
        Restore.Outcome outcome;
        try (ProgressLine progress = ProgressLine.of(terminal, "Restoring", "records")) {
            outcome = restore.execute(replay, sent -> progress.update(sent, left));
        }
        if (outcome.failure().isPresent()) {
            terminal.error(outcome.failure().get() + "\nRestored " + HumanFormat.number(outcome.restored()) + " of "
                    + HumanFormat.count(left, "record") + "; others that were on their way may have arrived too."
                    + earlier
                    + (outcome.wayForward().isEmpty() ? "" : " " + outcome.wayForward()));
            return ExitCode.FAILED;
        }
        String newer = outcome.restored() < left
                ? " The plan also counted " + HumanFormat.number(left - outcome.restored())
                        + " that reached the store after the restore had begun."
                : "";
        return finish(
                "Restored " + HumanFormat.count(outcome.restored(), "record") + ", with new offsets." + earlier + newer,
                replay.damage().size(),
                restore.isExact() && replay.isExact());
    }

    private int finish(String summary, int damagedRanges, boolean exact) {
        if (damagedRanges > 0) {
            terminal.error(summary + " Skipped " + HumanFormat.count(damagedRanges, "damaged range") + ".");
            return ExitCode.FAILED;
        }
        if (!exact) {
            terminal.error(summary + " Records may be missing or repeated: see the warnings above.");
            return ExitCode.FAILED;
        }
        terminal.say(summary);
        return ExitCode.DONE;
    }
}
