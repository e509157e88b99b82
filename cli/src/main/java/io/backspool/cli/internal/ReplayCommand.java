package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cli.internal.format.FormatString;
import io.backspool.cli.internal.format.FormatWriter;
import io.backspool.model.PartitionSummary;
import io.backspool.model.RecordVisitor;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.json.ByteEncoding;
import io.backspool.text.internal.json.JsonLinesWriter;
import io.backspool.text.internal.time.TimeParser;
import io.backspool.text.internal.time.TimePrinter;
import java.io.Flushable;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool replay}. */
@Command(
        name = "replay",
        description = "Prints archived records as JSON Lines, or as a format string describes.",
        footer = {
            "%nExamples:",
            "  backspool replay --store /var/lib/backspool -t orders --last 15m",
            "  backspool replay --store /var/lib/backspool --from '2026-12-25 09:00' --to '2026-12-25 09:17'",
            "  backspool replay --store /var/lib/backspool -t orders -p 3 --from-offset 52000 -c 10",
            "  backspool replay --store /var/lib/backspool -t orders -f '%%p@%%o %%k=%%s\\n'",
            "  backspool replay --store /var/lib/backspool -t users --last-per-key --to '2026-12-25 09:00'",
            "  backspool replay --store /var/lib/backspool -t orders --follow --cursor orders.cursor"
        })
final class ReplayCommand implements Callable<Integer> {
    private static final String JSON = "json";

    private final Terminal terminal;
    private final InstantSource clock;

    @Mixin
    private final StoreOptions stores = new StoreOptions();

    @Mixin
    private final SelectionOptions selection = new SelectionOptions();

    @Mixin
    private final PaceAndFollowOptions paceAndFollow = new PaceAndFollowOptions();

    @Mixin
    private final ZoneOption zone = new ZoneOption();

    @Mixin
    private final ReadOptions reading = new ReadOptions();

    @Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description =
                    "json (default), or a kcat format string: %%t topic, %%p partition, %%o offset,"
                            + " %%T timestamp, %%k key, %%s payload, %%h headers, %%K key length, %%S and %%R payload length, \\n a new line.")
    private String format = JSON;

    @Option(
            names = "--encoding",
            paramLabel = "ENCODING",
            description = "auto (default): base64 only for bytes that are not text. base64: always.")
    private ByteEncoding encoding = ByteEncoding.AUTO;

    ReplayCommand(Terminal terminal, InstantSource clock) {
        this.terminal = terminal;
        this.clock = clock;
    }

    @Override
    public Integer call() throws IOException {
        FormatString template = format.equalsIgnoreCase(JSON) ? null : FormatString.parse(format);
        Query query = paceAndFollow.apply(reading.apply(
                selection.query(new TimeParser(zone.zone(), clock.instant()), paceAndFollow.isOpenEnded())));
        ReplayReport report = new ReplayReport(query, new TimePrinter(zone.zone()));
        try (Archive archive = stores.open(terminal);
                Replay replay = archive.replay(query)) {
            // Listed after the replay's end is fixed, so that it has every generation that the replay can meet.
            List<PartitionSummary> partitions = archive.partitions(query);
            report.window().ifPresent(terminal::say);
            long records = print(replay, query, partitions, template);
            if (!replay.damage().isEmpty()) {
                terminal.error("Replayed " + HumanFormat.count(records, "record") + ", and skipped "
                        + HumanFormat.count(replay.damage().size(), "damaged range") + ".");
                return ExitCode.FAILED;
            }
            if (!replay.isExact()) {
                terminal.error("Replayed " + HumanFormat.count(records, "record")
                        + ", but some may be missing or repeated. The warnings above say why.");
                return ExitCode.FAILED;
            }
            terminal.say(report.summary(records, partitions));
            return ExitCode.DONE;
        }
    }

    private long print(Replay replay, Query query, List<PartitionSummary> partitions, @Nullable FormatString template)
            throws IOException {
        if (template == null) {
            try (AsyncOutputStream out = new AsyncOutputStream(terminal.out());
                    JsonLinesWriter writer = new JsonLinesWriter(out, encoding, partitions)) {
                return deliver(replay, query, writer);
            }
        }
        try (FormatWriter writer = new FormatWriter(
                terminal.out(), template, encoding, terminal.screen().showsOutput())) {
            return deliver(replay, query, writer);
        }
    }

    private <P extends RecordVisitor & Flushable> long deliver(Replay replay, Query query, P printer)
            throws IOException {
        try (ProgressLine progress = ProgressLine.ofOutput(terminal, "Replaying")) {
            return new ReplayPrinter(replay, query, printer, progress).run();
        }
    }
}
