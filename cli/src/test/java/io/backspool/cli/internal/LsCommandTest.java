package io.backspool.cli.internal;

import static io.backspool.cli.internal.Run.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.clusterstate.internal.TopicState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LsCommandTest {
    @TempDir
    Path store;

    @BeforeEach
    void fillStore() {
        Run.importing(
                        store,
                        json(
                                "{'topic':'orders','offset':1000,'ts':'2026-12-25T09:30:00.250Z'}",
                                "{'topic':'orders','offset':1005,'ts':'2026-12-25T09:00:00Z'}",
                                "{'topic':'orders','generation':1}"))
                .succeeded();
    }

    @Test
    void theTableHasARowForEachGeneration() {
        String table =
                Run.of("ls", "--store", store, "--zone", "+01:00").succeeded().out();
        assertThat(table.replaceAll(" +", " ")
                        .replaceAll("[\\d.]+ (Ki)?B", "size")
                        .lines())
                .containsExactly(
                        "PARTITION GEN OFFSETS EARLIEST LATEST RECORDS SIZE SEGS",
                        "orders-0 0 1000-1005 2026-12-25T10:00:00+01:00 2026-12-25T10:30:00+01:00 2 size 1",
                        "orders-0 1 0-0 - - 1 size 1");
    }

    @Test
    void theTotalGoesToStandardError() {
        assertThat(Run.of("ls", "--store", store).succeeded().err())
                .startsWith("3 records (")
                .contains(") in 1 partition of 1 topic.", "The latest record is 30m old.");
    }

    @Test
    void jsonHasTheSameFacts() {
        assertThat(Run.of("ls", "--store", store, "--json")
                        .succeeded()
                        .out()
                        .replaceAll("\\s", "")
                        .replace('"', '\''))
                .startsWith("[{")
                .contains("'topic':'orders','partition':0,'generation':0,'first_offset':1000,'last_offset':1005,"
                        + "'earliest_ts':1798189200000,'latest_ts':1798191000250,'records':2,")
                .contains("'earliest_ts':null")
                .endsWith("'segments':1,'notes':[],'remote_only':[]}]");
    }

    @Test
    void topicsCanBeChosenAndSummedUp() {
        Run.importing(
                        store,
                        json("{'topic':'orders','partition':1}", "{'topic':'users'}", "{'topic':'__consumer_offsets'}"))
                .succeeded();

        assertThat(Run.of("ls", "--store", store, "--by-topic", "--exclude", "users")
                        .succeeded()
                        .out()
                        .replaceAll(" +", " ")
                        .replaceAll("[\\d.]+ (Ki)?B", "size")
                        .lines())
                .containsExactly(
                        "TOPIC PARTITIONS GENS EARLIEST LATEST RECORDS SIZE",
                        "__consumer_offsets 1 1 - - 1 size",
                        "orders 2 2 2026-12-25T09:00:00Z 2026-12-25T09:30:00Z 4 size");
        assertThat(Run.of("ls", "--store", store, "--by-topic", "-t", "users", "--json")
                        .succeeded()
                        .out()
                        .replaceAll("\\s", "")
                        .replace('"', '\''))
                .startsWith("[{'topic':'users','partitions':1,'generations':1,'earliest_ts':null,")
                .endsWith("'segments':1,'gaps':0,'remote_only_offsets':0}]");
        Run.of("ls", "--store", store, "--topic", "order").refused("orders");
    }

    @Test
    void snapshotsAreMentionedAndNotListed() throws IOException {
        assertThat(Run.of("ls", "--store", store).succeeded().err()).doesNotContain("Snapshots");
        try (SnapshotWriter writer = SnapshotWriter.open(store, "test")) {
            TopicState orders = new TopicState("", 1, Map.of(), List.of(new TopicState.Offsets(0, 0, 0)));
            writer.write(new Snapshot(Run.NOW.minusSeconds(60), "cluster", Map.of("orders", orders), List.of()));
            writer.write(new Snapshot(Run.NOW, "cluster", Map.of("orders", orders), List.of()));
        }

        Run run = Run.of("ls", "--store", store).succeeded();

        assertThat(run.out().lines()).hasSize(3);
        assertThat(run.err()).contains("groups reach from 2026-12-25T09:59:00Z to 2026-12-25T10:00:00Z");
    }

    @Test
    void usageErrorsExitWithTwoAndHelpWithZero() {
        Run.of().refused("subcommand", "Commands: replay, serve, console, restore, import, ls");
        Run.of("ls").refused("--store");
        Run.of("repaly").refused("replay");
        assertThat(Run.of("ls", "--help").succeeded().out()).contains("--json", "Examples:");
    }

    @Test
    void aUsualTableFitsInAHundredColumns(@TempDir Path usual) {
        Run.importing(
                        usual,
                        json(
                                "{'topic':'order-events','partition':11,'offset':1000000,'ts':'2026-01-01'}",
                                "{'topic':'order-events','partition':11,'offset':25000000,'ts':'2026-12-25'}"))
                .succeeded();

        assertThat(Run.of("ls", "--store", usual).succeeded().out().lines())
                .hasSize(2)
                .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(100));
    }
}
