package io.backspool.cli.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.Import;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.json.LineDefaults;
import io.backspool.text.internal.time.TimeParser;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code backspool import}. */
@Command(
        name = "import",
        description = "Appends JSON Lines from replay, kcat or rpk to a store. If any line is bad, nothing is written.",
        footer = {
            "%nExamples:",
            "  backspool import --store archive orders.jsonl",
            "  kcat -C -e -J -b localhost:9092 -t orders | backspool import --store archive --raw-bytes -"
        })
final class ImportCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final InstantSource clock;

    @Option(
            names = "--store",
            paramLabel = "DIR",
            required = true,
            description = "The store. It is created if missing.")
    private @Nullable Path store;

    @Parameters(paramLabel = "FILE", description = "The records, or - for standard input.")
    private Path file = JsonLinesInput.STANDARD_INPUT;

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "The topic of lines that name none.")
    private @Nullable String topic;

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "N",
            description = "The partition of lines that name none. Default: 0.")
    private @Nullable Integer partition;

    @Option(
            names = "--config",
            paramLabel = "NAME=VALUE",
            description = "A store setting, such as compression.type=lz4; repeatable.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Mixin
    private final RawBytesOption rawBytes = new RawBytesOption();

    @Mixin
    private final ZoneOption zone = new ZoneOption();

    ImportCommand(Terminal terminal, InstantSource clock) {
        this.terminal = terminal;
        this.clock = clock;
    }

    @Override
    public Integer call() throws IOException {
        try (Import batch = Import.begin(requireNonNull(store), settings);
                JsonLinesInput records = new JsonLinesInput(terminal, file, rawBytes.isSet())) {
            records.read(
                    new LineDefaults(topic, partition, new TimeParser(zone.zone(), clock.instant())),
                    batch::add,
                    "Nothing was written.");
            try (ProgressLine progress = ProgressLine.of(terminal, "Writing", "records")) {
                batch.commit(progress);
            }
            terminal.say("Imported " + HumanFormat.count(batch.added(), "record") + " into " + store + "."
                    + (batch.skipped() == 0
                            ? ""
                            : " Skipped " + HumanFormat.number(batch.skipped()) + " already stored."));
            return ExitCode.DONE;
        }
    }
}
