package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.restore.RestoreRefusal;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The refusals of a restore that covers many topics. */
class RefusalTextTest {
    private static List<String> lines(Stream<RestoreRefusal> refusals) {
        return RefusalText.of(refusals.toList(), false, "c").lines().toList();
    }

    @Test
    void aRefusalThatManyTopicsShareIsSaidOnceAndNamesThem() {
        List<String> lines = lines(Stream.of("a", "b", "c")
                .flatMap(topic -> Stream.of(
                        new RestoreRefusal.NotEmpty(topic, topic, 3),
                        new RestoreRefusal.AppendToCompacted(topic),
                        new RestoreRefusal.GroupsHaveMembers(topic, List.of("billing")),
                        new RestoreRefusal.GroupsMovedOn(topic, List.of("billing", "only-" + topic)),
                        new RestoreRefusal.CommitsOfOtherGeneration(topic, List.of("audit")))));

        assertThat(lines)
                .satisfiesExactly(
                        line -> assertThat(line).contains("already holds records: a, b, c.", "--resume"),
                        line -> assertThat(line).startsWith("a, b, c are compacted"),
                        line -> assertThat(line).startsWith("Cannot set the group billing in a, b, c:"),
                        line -> assertThat(line).contains("the groups billing, only-a, only-b, only-c in a, b, c."),
                        line -> assertThat(line).contains("a, b, c were recreated", "the group audit are"),
                        line -> assertThat(line).startsWith("Nothing was sent"));
    }

    @Test
    void refusalsWithFactsOfTheirOwnKeepThemAndDoNotBuryAnotherKind() {
        List<String> lines = lines(Stream.concat(
                IntStream.range(0, 500).mapToObj(i -> new RestoreRefusal.TooFewPartitions("t" + i, 1, i + 2)),
                Stream.of(new RestoreRefusal.NotEmpty("full", "old", 7))));

        assertThat(lines).hasSize(13);
        assertThat(lines.get(9)).startsWith("t9 has 1 partition, and the selection needs 11.");
        assertThat(lines.get(10)).contains("t10, t11", "and 480 more");
        assertThat(lines.get(11)).contains("full already holds up to 7 records", "--rename old=NEW");
    }
}
