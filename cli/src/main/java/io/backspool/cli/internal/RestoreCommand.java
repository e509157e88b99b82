package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.model.BadInputException;
import io.backspool.text.internal.json.LineDefaults;
import io.backspool.text.internal.time.TimeParser;
import io.backspool.text.internal.time.TimePrinter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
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
                "Sends archived records to Kafka, with their topics' settings and, if asked, their groups' positions. Without --execute, it only prints the plan.",
        footer = {
            "%nExamples:",
            "  backspool restore --store archive --all-topics --groups '.*' -b kafka:9092 --execute",
            "  backspool restore --store archive -t orders -b kafka:9092 --execute",
            "  backspool restore --store archive -t orders -b kafka:9092 --execute --resume",
            "  backspool restore --store archive -t orders --last 17m --rename orders=retry -b kafka:9092",
            "  jq -c 'select(.key != null)' orders.jsonl | backspool restore --from-file - -b kafka:9092"
        })
final class RestoreCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final InstantSource clock;

    @Option(
            names = "--store",
            paramLabel = "DIR|URL",
            converter = OptionConverters.StoreOrBucket.class,
            description = "A store, or a bucket's URL. Repeat it to read several as one.")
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
    private final SearchOptions searching = new SearchOptions();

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
        Search search = searching.compile(false);
        if (file == null) {
            try (Archive archive = StoreOptions.open(stores, terminal);
                    RestoreSession session = connect(times)) {
                return run(session, archive, query, search);
            }
        }
        try (JsonLinesInput records = new JsonLinesInput(terminal, file, rawBytes.isSet());
                RestoreSession session = connect(times);
                TemporaryStore store = new TemporaryStore("restore", Duration.ZERO)) {
            if (store.fill(records, new LineDefaults(selection.onlyTopic(), null, times)) == 0) {
                terminal.say("There are no records in " + records.name() + ". Nothing was sent.");
                return ExitCode.DONE;
            }
            try (Archive archive = StoreOptions.open(List.of(store.path()), terminal)) {
                return run(session, archive, query, search);
            }
        }
    }

    private int run(RestoreSession session, Archive archive, Query query, Search search) throws IOException {
        terminal.warnOnce(selection.framingWarnings(archive, query));
        return session.run(archive, query, search, new TimePrinter(zone.zone()), execution.executes());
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
        if (file != null && (options.groups != null || options.offsetMap != null)) {
            throw new BadInputException(
                    "--from-file ignores the records' offsets, so --groups and --offset-map need --store.");
        }
        if (file != null && selection.namesOffsets()) {
            throw new BadInputException(
                    "--from-file ignores the records' offsets. Select by offset in the replay that wrote it.");
        }
    }

    private RestoreSession connect(TimeParser times) throws IOException {
        return new RestoreSession(terminal, options, selection.takesAllGenerations(), clock, times);
    }
}
