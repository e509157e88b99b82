package io.backspool.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.ToolResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.Resolver.class)
class DumpLogSegmentsIT {
    private static final int RECORDS = 2_000;

    @Test
    void kafkaAcceptsTheLogsAndBothIndexesButNotSpoiltOnes(SharedCluster shared) throws IOException {
        try (ArchivedTopic topic = new ArchivedTopic(shared, "dumped", 1, Map.of())) {
            shared.cluster().broker().produce(new Orders("dumped", 1).next(RECORDS));
            topic.startConnector(Map.of("segment.bytes", "100000"));
            topic.awaitCommitted();
            topic.stopConnector();
            Path partition = topic.store().resolve("dumped-0");

            ToolResult valid = dump(shared, partition);
            assertThat(valid.exitCode()).isZero();
            assertThat(complaints(valid)).isEmpty();
            assertThat(lines(valid, "\\| offset: \\d+ .*")).hasSize(RECORDS);
            assertThat(lines(valid, "baseOffset: .*")).isNotEmpty().allMatch(line -> line.endsWith("isvalid: true"));
            assertThat(lines(valid, "Dumping .*\\.log")).hasSizeGreaterThan(2);
            assertThat(lines(valid, "offset: \\d+ position: \\d+")).hasSizeGreaterThan(5);
            assertThat(lines(valid, "timestamp: \\d+ offset: \\d+")).hasSizeGreaterThan(5);

            Path index = partition.resolve("00000000000000000000.index");
            Path timeIndex = partition.resolve("00000000000000000000.timeindex");
            flipLowestBit(index, 3);
            flipLowestBit(timeIndex, 7);
            assertThat(String.join("\n", complaints(dump(shared, partition))))
                    .contains(index.toString(), timeIndex.toString());
        }
    }

    private static ToolResult dump(SharedCluster shared, Path partition) throws IOException {
        try (Stream<Path> files = Files.list(partition)) {
            String list = files.map(Path::toString)
                    .filter(file -> file.matches(".*\\.(log|index|timeindex)"))
                    .sorted()
                    .collect(Collectors.joining(","));
            return shared.cluster()
                    .runTool("org.apache.kafka.tools.DumpLogSegments", "--deep-iteration", "--files", list);
        }
    }

    /** The tool reports mismatches on standard error, and exits with 0 all the same. */
    private static List<String> complaints(ToolResult result) {
        // It also says of any log, even a broker's own, that the first offset does not follow -1.
        return result.stderr()
                .lines()
                .filter(line -> !line.matches("Non-consecutive offsets in .*|\\s*-1 is followed by \\d+"))
                .toList();
    }

    private static List<String> lines(ToolResult result, String pattern) {
        return result.stdout().lines().filter(line -> line.matches(pattern)).toList();
    }

    private static void flipLowestBit(Path file, int position) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[position] ^= 1;
        Files.write(file, bytes);
    }
}
