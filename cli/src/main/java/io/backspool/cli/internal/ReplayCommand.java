package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.time.TimeParser;
import io.backspool.text.internal.time.TimePrinter;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code backspool replay}. */
@Command(
        name = "replay",
        description = "Prints archived records as JSON Lines, CSV or Parquet, or as a format string describes.",
        footer = {
            "%nExamples:",
            "  backspool replay --store /var/lib/backspool -t orders --last 15m",
            "  backspool replay --store /var/lib/backspool --from '2026-12-25 09:00' --to '2026-12-25 09:17'",
            "  backspool replay --store /var/lib/backspool -t orders -p 3 --from-offset 52000 -c 10",
            "  backspool replay --store /var/lib/backspool -t orders -f '%%p@%%o %%k=%%s\\n'",
            "  backspool replay --store /var/lib/backspool --decode --where 'value.customer_id == \"cust-0042\"'",
            "  backspool replay --store /var/lib/backspool -t payments --select 'timestamp, value.amount' -f csv",
            "  backspool replay --store /var/lib/backspool -t users --last-per-key --to '2026-12-25 09:00'",
            "  backspool replay --store /var/lib/backspool -t orders --follow --cursor orders.cursor"
        })
final class ReplayCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final InstantSource clock;

    @Mixin
    private final StoreOptions stores = new StoreOptions();

    @Mixin
    private final SelectionOptions selection = new SelectionOptions();

    @Mixin
    private final SearchOptions searching = new SearchOptions();

    @Mixin
    private final PaceAndFollowOptions paceAndFollow = new PaceAndFollowOptions();

    @Mixin
    private final ZoneOption zone = new ZoneOption();

    @Mixin
    private final ReadOptions reading = new ReadOptions();

    @Mixin
    private final OutputOptions printing = new OutputOptions();

    ReplayCommand(Terminal terminal, InstantSource clock) {
        this.terminal = terminal;
        this.clock = clock;
    }

    @Override
    public Integer call() throws IOException {
        printing.check(paceAndFollow.isOpenEnded(), terminal.screen().showsOutput());
        Query selected = paceAndFollow.apply(reading.apply(
                selection.query(new TimeParser(zone.zone(), clock.instant()), paceAndFollow.isOpenEnded())));
        Search search = searching.compile(printing.decodes());
        ReplayOutput output = new ReplayOutput(terminal, printing, search);
        ReplayReport report = new ReplayReport(selected, new TimePrinter(zone.zone()));
        try (Archive archive = stores.open(terminal);
                Replay replay = archive.replay(search.narrow(selected, archive))) {
            // Listed after the replay's end is fixed, so that it has every generation that the replay can meet.
            List<PartitionSummary> partitions = archive.partitions(selected);
            report.window().ifPresent(terminal::say);
            terminal.warnOnce(selection.framingWarnings(archive, selected));
            long records = output.print(replay, selected, partitions);
            List<String> faults =
                    faults(replay, output.undecoded(), selected.cursor().isPresent());
            if (faults.isEmpty()) {
                terminal.say(report.summary(records, partitions));
                return ExitCode.DONE;
            }
            terminal.error("Replayed " + HumanFormat.count(records, "record") + String.join("", faults));
            return ExitCode.FAILED;
        }
    }

    /** What keeps the answer from being exact, as the rest of the sentence with the count, and any after it. */
    private static List<String> faults(Replay replay, long undecoded, boolean hasCursor) {
        List<String> faults = new ArrayList<>();
        if (!replay.damage().isEmpty()) {
            faults.add(", and skipped " + HumanFormat.count(replay.damage().size(), "damaged range"));
        }
        if (undecoded > 0) {
            faults.add(", of which " + HumanFormat.number(undecoded) + " could not be decoded or computed in full");
        }
        if (replay.unjudged() > 0) {
            faults.add(". " + Search.leftOut(replay.unjudged())
                    + (hasCursor ? " The cursor has moved past them, so replay them without it." : ""));
        } else if (replay.damage().isEmpty() && !replay.isExact()) {
            faults.add(", but some may be missing or repeated. The warnings above say why.");
        } else if (!faults.isEmpty()) {
            faults.add(undecoded > 0 ? ". " + Search.ADVICE : ".");
        }
        return faults;
    }
}
