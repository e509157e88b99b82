package io.backspool.cli.internal;

import static io.backspool.text.internal.json.PartitionsJson.millis;
import static io.backspool.text.internal.json.PartitionsJson.writeOptional;

import com.fasterxml.jackson.core.JsonGenerator;
import io.backspool.Archive;
import io.backspool.clusterstate.internal.ArchiveCoverage;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.GroupFilter;
import io.backspool.clusterstate.internal.GroupHistory;
import io.backspool.clusterstate.internal.GroupPosition;
import io.backspool.clusterstate.internal.GroupPositions;
import io.backspool.text.internal.time.TimeParser;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that ask where consumer groups stood, and their answer. */
final class GroupsOptions {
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
    boolean deleted;

    @Mixin
    final ZoneOption zone = new ZoneOption();

    /** A position, and where the archive ends in its life of the topic. */
    record Row(GroupPosition position, OptionalLong end) {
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

    /**
     * The rows, and what they were made of.
     *
     * @param hasSource whether the archive has anything that tells of groups. If not, that is the answer's problem.
     */
    record Answer(List<Row> rows, GroupPositions positions, boolean hasSource) {
        void writeRows(JsonGenerator out) throws IOException {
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
                writeOptional("archive_end_offset", row.end(), out);
                writeOptional("behind", row.behind(), out);
                writeOptional("deleted_ts", millis(row.position().deletedAt()), out);
                out.writeEndObject();
            }
            out.writeEndArray();
        }
    }

    Answer ask(Archive archive, InstantSource clock) throws IOException {
        Instant time = time(clock);
        GroupHistory history = GroupHistory.of(archive);
        if (history.isEmpty()) {
            return new Answer(
                    List.of(),
                    new GroupPositions(List.of(), List.of(), List.of(GroupHistory.NO_SOURCE), List.of()),
                    false);
        }
        GroupPositions positions = history.at(
                time,
                new GroupFilter(Set.copyOf(groups), pattern, topic -> topics.isEmpty() || topics.contains(topic)));
        ArchiveCoverage coverage = ArchiveCoverage.of(archive);
        List<Row> rows = Stream.concat(
                        positions.current().stream(), deleted ? positions.deleted().stream() : Stream.empty())
                .map(position -> new Row(position, coverage.end(position)))
                .toList();
        return new Answer(rows, withLosses(positions, rows, coverage), true);
    }

    private static GroupPositions withLosses(GroupPositions positions, List<Row> rows, ArchiveCoverage coverage) {
        Stream<String> lost = rows.stream()
                .filter(row -> coverage.hasLost(row.position()))
                .map(Row::commit)
                .map(
                        commit -> "Some or all of the archive's " + commit.topic() + "-" + commit.partition()
                                + " has been deleted, so a group may be further behind than is shown. `backspool verify` says more.")
                .distinct();
        return new GroupPositions(
                positions.current(),
                positions.deleted(),
                Stream.concat(positions.problems().stream(), lost).toList(),
                positions.warnings());
    }

    private Instant time(InstantSource clock) {
        String text = at;
        return text == null
                ? GroupHistory.LATEST
                : OptionConverters.named("--at", () -> new TimeParser(zone.zone(), clock.instant()).parseOption(text));
    }
}
