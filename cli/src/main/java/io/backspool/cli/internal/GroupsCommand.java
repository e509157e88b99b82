package io.backspool.cli.internal;

import static io.backspool.text.internal.json.PartitionsJson.millis;
import static io.backspool.text.internal.json.PartitionsJson.writeOptional;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.backspool.Archive;
import io.backspool.clusterstate.internal.ArchiveCoverage;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.GroupFilter;
import io.backspool.clusterstate.internal.GroupHistory;
import io.backspool.clusterstate.internal.GroupPosition;
import io.backspool.clusterstate.internal.GroupPositions;
import io.backspool.model.BadInputException;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.json.JsonGenerators;
import io.backspool.text.internal.time.TimeParser;
import io.backspool.text.internal.time.TimePrinter;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool groups}. */
@Command(
        name = "groups",
        description = "Lists the consumer groups' committed positions, now or at an earlier time.",
        footer = {
            "%nExamples:",
            "  backspool groups --store /var/lib/backspool",
            "  backspool groups --store /var/lib/kafka/logs --group billing --at '2026-12-25 09:00' --json"
        })
final class GroupsCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final InstantSource clock;

    @Mixin
    private final StoreOptions stores = new StoreOptions();

    @Option(names = "--at", paramLabel = "TIME", description = "As they were at this time. Default: the latest known.")
    private @Nullable String at;

    @Option(
            names = {"-g", "--group"},
            paramLabel = "GROUP",
            description = "A group; repeatable. Default: all.")
    private List<String> groups = new ArrayList<>();

    @Option(names = "--groups", paramLabel = "REGEX", description = "The groups whose whole name matches.")
    private @Nullable Pattern pattern;

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            split = ",",
            description = "Only the positions in this topic; repeatable.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--deleted", description = "Also those that Kafka had dropped, as with a deleted topic or group.")
    private boolean deleted;

    @Mixin
    private final ZoneOption zone = new ZoneOption();

    @Option(names = "--json", description = "Print a JSON array instead of a table.")
    private boolean json;

    /** A position, and where the archive ends in its life of the topic. */
    private record Row(GroupPosition position, OptionalLong end) {
        Commit commit() {
            return position.commit();
        }

        OptionalLong behind() {
            return end.stream()
                    .map(offset -> Math.max(0, offset - commit().offset()))
                    .findAny();
        }

        String source() {
            return position.source().name().toLowerCase(Locale.ROOT);
        }
    }

    GroupsCommand(Terminal terminal, InstantSource clock) {
        this.terminal = terminal;
        this.clock = clock;
    }

    @Override
    public Integer call() throws IOException {
        Instant time = time();
        GroupPositions answer;
        List<Row> rows;
        try (Archive archive = stores.open(terminal)) {
            GroupHistory history = GroupHistory.of(archive);
            if (history.isEmpty()) {
                terminal.error(GroupHistory.NO_SOURCE);
                return ExitCode.FAILED;
            }
            answer = history.at(
                    time,
                    new GroupFilter(Set.copyOf(groups), pattern, topic -> topics.isEmpty() || topics.contains(topic)));
            ArchiveCoverage coverage = ArchiveCoverage.of(archive);
            rows = Stream.concat(answer.current().stream(), deleted ? answer.deleted().stream() : Stream.empty())
                    .map(position -> new Row(position, coverage.end(position)))
                    .toList();
        }
        if (json) {
            writeJson(rows);
        } else {
            writeTable(rows, answer);
        }
        answer.warnings().forEach(terminal::warn);
        answer.problems().forEach(terminal::error);
        return answer.problems().isEmpty() ? ExitCode.DONE : ExitCode.FAILED;
    }

    private Instant time() {
        try {
            return at == null ? GroupHistory.LATEST : new TimeParser(zone.zone(), clock.instant()).parseOption(at);
        } catch (BadInputException e) {
            throw new BadInputException("--at: " + e.getMessage());
        }
    }

    private void writeTable(List<Row> rows, GroupPositions answer) throws IOException {
        TextTable<Row> table = new TextTable<>();
        table.left("GROUP", row -> Terminal.printable(row.commit().group()));
        table.left("TOPIC", row -> Terminal.printable(row.commit().topic()));
        table.right("PARTITION", row -> Integer.toString(row.commit().partition()));
        table.right("OFFSET", row -> Long.toString(row.commit().offset()));
        table.right(
                "BEHIND",
                row -> row.behind().isEmpty()
                        ? "-"
                        : HumanFormat.number(row.behind().getAsLong()));
        table.left("TIME", row -> toTheSecond(row.position().time()));
        table.left("SOURCE", Row::source);
        if (deleted) {
            table.left(
                    "DELETED",
                    row -> row.position().deletedAt().map(this::toTheSecond).orElse("-"));
        }
        if (!rows.isEmpty()) {
            terminal.out().write(table.render(rows).getBytes(UTF_8));
            terminal.out().flush();
        }
        long count = rows.stream().map(row -> row.commit().group()).distinct().count();
        terminal.say((rows.isEmpty()
                        ? "No position was found."
                        : HumanFormat.count(rows.size(), "position") + " of " + HumanFormat.count(count, "group") + ".")
                + (deleted || answer.deleted().isEmpty()
                        ? ""
                        : " --deleted shows "
                                + HumanFormat.number(answer.deleted().size()) + " that Kafka had dropped."));
    }

    private String toTheSecond(Instant time) {
        return new TimePrinter(zone.zone()).print(time.truncatedTo(ChronoUnit.SECONDS));
    }

    private void writeJson(List<Row> rows) throws IOException {
        try (JsonGenerator out = JsonGenerators.to(terminal.out()).useDefaultPrettyPrinter()) {
            out.writeStartArray();
            for (Row row : rows) {
                Commit commit = row.commit();
                out.writeStartObject();
                out.writeStringField("group", commit.group());
                out.writeStringField("topic", commit.topic());
                out.writeNumberField("partition", commit.partition());
                out.writeNumberField("offset", commit.offset());
                out.writeStringField("metadata", commit.metadata());
                out.writeStringField("topic_id", commit.topicId().isEmpty() ? null : commit.topicId());
                out.writeNumberField("ts", row.position().time().toEpochMilli());
                out.writeStringField("source", row.source());
                writeOptional("archive_end", row.end(), out);
                writeOptional("behind", row.behind(), out);
                writeOptional("deleted_ts", millis(row.position().deletedAt()), out);
                out.writeEndObject();
            }
            out.writeEndArray();
            out.writeRaw('\n');
        }
    }
}
