package io.backspool.cli.internal;

import io.backspool.cli.internal.time.TimeParser;
import io.backspool.model.BadInputException;
import io.backspool.model.Query;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose records. */
final class SelectionOptions {
    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            split = ",",
            description = "A topic; repeatable. Default: all but Kafka's internal ones.")
    private List<String> topics = new ArrayList<>();

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "N",
            split = ",",
            description = "A partition; repeatable. Default: all.")
    private List<Integer> partitions = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description =
                    "The window's start, inclusive: 2026-12-25T09:00Z, 2026-12-25, '15m ago', epoch milliseconds.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "The window's end, exclusive.")
    private @Nullable String to;

    @Option(
            names = "--last",
            paramLabel = "DURATION",
            description = "A window of this length, such as 15m, that ends now or at --to.")
    private @Nullable String last;

    @Option(names = "--from-offset", paramLabel = "N", description = "The first offset, inclusive.")
    private @Nullable Long fromOffset;

    @Option(names = "--to-offset", paramLabel = "N", description = "The offset to stop before.")
    private @Nullable Long toOffset;

    @Option(
            names = "--generation",
            paramLabel = "N",
            description = "One life of a topic that was recreated. Default: all, oldest first.")
    private @Nullable Integer generation;

    @Option(
            names = {"-c", "--max-messages"},
            paramLabel = "N",
            description = "Stop after this many records.")
    private @Nullable Long maxMessages;

    Query query(TimeParser times) {
        Query query = topics.isEmpty() ? Query.allTopics() : Query.topics(topics.toArray(String[]::new));
        if (!partitions.isEmpty()) {
            query = query.partitions(
                    partitions.stream().mapToInt(Integer::intValue).toArray());
        }
        if (fromOffset != null) {
            query = query.fromOffset(fromOffset);
        }
        if (toOffset != null) {
            query = query.toOffset(toOffset);
        }
        if (generation != null) {
            query = query.generation(generation);
        }
        if (maxMessages != null) {
            query = query.limit(maxMessages);
        }
        return windowed(query, times);
    }

    private Query windowed(Query query, TimeParser times) {
        if (last != null) {
            if (from != null) {
                throw new BadInputException("--last and --from both say where the window starts. Give only one.");
            }
            Instant end = to == null ? times.now() : parse("--to", to, times::parseOption);
            return query.from(parse("--last", last, text -> TimeParser.before(end, text)))
                    .to(end);
        }
        Query started = from == null ? query : query.from(parse("--from", from, times::parseOption));
        return to == null ? started : started.to(parse("--to", to, times::parseOption));
    }

    private static Instant parse(String option, String text, Function<String, Instant> parser) {
        try {
            return parser.apply(text);
        } catch (BadInputException e) {
            throw new BadInputException(option + ": " + e.getMessage());
        }
    }
}
