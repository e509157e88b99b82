package io.backspool.cli.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.Import;
import io.backspool.cli.internal.format.Words;
import io.backspool.cli.internal.json.JsonLinesReader;
import io.backspool.cli.internal.json.LineDefaults;
import io.backspool.cli.internal.time.TimeParser;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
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
        description = "Appends JSON Lines, from replay or kcat -J, to a store. If any line is bad, nothing is written.",
        footer = {
            "%nExamples:",
            "  backspool import --store archive orders.jsonl",
            "  kcat -C -e -J -b localhost:9092 -t orders | backspool import --store archive -"
        })
final class ImportCommand implements Callable<Integer> {
    private static final Path STANDARD_INPUT = Path.of("-");

    private final Terminal terminal;
    private final InstantSource clock;

    @Option(
            names = "--store",
            paramLabel = "DIR",
            required = true,
            description = "The store. It is created if missing.")
    private @Nullable Path store;

    @Parameters(paramLabel = "FILE", description = "The records, or - for standard input.")
    private Path file = STANDARD_INPUT;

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
    private final ZoneOption zone = new ZoneOption();

    ImportCommand(Terminal terminal, InstantSource clock) {
        this.terminal = terminal;
        this.clock = clock;
    }

    @Override
    public Integer call() throws IOException {
        try (Import batch = Import.begin(requireNonNull(store), settings);
                InputStream input = open()) {
            try (ProgressLine progress = ProgressLine.ofBytes(terminal, "Reading")) {
                boolean isFile = !file.equals(STANDARD_INPUT) && Files.isRegularFile(file);
                stage(progress.counting(input, isFile ? Files.size(file) : ProgressLine.UNKNOWN), batch);
            }
            try (ProgressLine progress = ProgressLine.of(terminal, "Writing", "records")) {
                batch.commit(progress);
            }
            terminal.say("Imported " + Words.count(batch.added(), "record") + " into " + store + "."
                    + (batch.skipped() == 0 ? "" : " Skipped " + Words.number(batch.skipped()) + " already stored."));
            return ExitCode.DONE;
        }
    }

    private InputStream open() {
        if (file.equals(STANDARD_INPUT)) {
            return terminal.in();
        }
        if (Files.isDirectory(file)) {
            throw new BadInputException(file + " is a directory. Name a file of JSON Lines, or - for standard input.");
        }
        try {
            return Files.newInputStream(file);
        } catch (IOException e) {
            throw new BadInputException("Cannot read " + Failures.describe(e));
        }
    }

    private void stage(InputStream input, Import batch) throws IOException {
        LineDefaults defaults = new LineDefaults(topic, partition, new TimeParser(zone.zone(), clock.instant()));
        try (JsonLinesReader reader = new JsonLinesReader(input, defaults, terminal::warn)) {
            try {
                for (ArchivedRecord record = reader.next(); record != null; record = reader.next()) {
                    batch.add(record);
                }
            } catch (BadInputException e) {
                String source = file.equals(STANDARD_INPUT) ? "standard input" : file.toString();
                BadInputException located = new BadInputException(
                        source + ", line " + reader.line() + ": " + e.getMessage() + " Nothing was written.");
                located.initCause(e);
                throw located;
            }
        }
    }
}
