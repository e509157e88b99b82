package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the examples of docs/cli.md as they stand there, with their paths and buckets moved into a temporary directory. Each store
 * that one names has a record every ten seconds from 08:00 to 10:10 on the day of {@link Run#NOW}.
 */
@Timeout(60)
class ManualTest {
    private static final Instant FIRST = Instant.parse("2026-12-25T08:00:00Z");
    private static final int RECORDS = 780;
    private static final String INPUT = Run.json("{'topic':'orders','ts':1766653200000,'key':'k1','payload':'hello'}");
    private static final Set<String> PATH_OPTIONS = Set.of("--store", "--cursor");

    @TempDir
    Path dir;

    static Stream<ManualExample> examples() throws IOException {
        // Whatever listens at a broker's address on this machine is not ours to write to.
        return ManualExample.on(Path.of("../docs/cli.md")).stream()
                .filter(example -> !example.has("restore", "-b", "--bootstrap-server"));
    }

    @Test
    void thePageIsReadAsAShellWouldReadIt() throws IOException {
        Path page = Files.writeString(dir.resolve("page.md"), """
                ```sh
                kcat -b host | backspool import - && rm x  # backspool comment
                A=b backspool replay -f '%k | %s' \\
                  [--follow] > file
                ```
                ```console
                $ backspool --version
                backspool 1
                ```
                """);

        assertThat(ManualExample.on(page))
                .containsExactly(
                        new ManualExample(List.of("import", "-"), true, ""),
                        new ManualExample(List.of("replay", "-f", "%k | %s"), false, ""),
                        new ManualExample(List.of("replay", "-f", "%k | %s", "--follow"), false, ""),
                        new ManualExample(List.of("--version"), false, "\nbackspool 1\n"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("examples")
    void exampleWorks(ManualExample example) throws IOException {
        List<String> args = withPathsMoved(example);
        Path last = example.has("import", "dump") ? Path.of(args.get(args.size() - 1)) : dir;
        boolean damaged = example.has("dump") && example.shownOutput().contains("PROBLEM");
        if (example.has("import")) {
            for (String file : args) {
                if (file.endsWith(".jsonl")) {
                    Files.writeString(Path.of(file), INPUT);
                }
            }
        } else if (example.has("dump")) {
            fill(last.getParent().getParent(), example);
        } else {
            for (String store : example.valuesOf("--store")) {
                prepare(store, example);
            }
        }
        for (String cursor : example.valuesOf("--cursor")) {
            Files.createDirectories(moved(cursor).getParent());
        }
        if (damaged) {
            byte[] bytes = Files.readAllBytes(last);
            bytes[bytes.length - 1] ^= 1;
            Files.write(last, bytes);
        }
        if (example.has("--follow", "--speed") && !example.has("-c", "--max-messages")) {
            args.addAll(List.of("--max-messages", "1"));
        }

        Run run = Run.withInput((example.piped() ? INPUT : "").getBytes(UTF_8), args.toArray());

        assertThat(run.exitCode()).as(run.err()).isEqualTo(damaged ? 1 : 0);
        assertThat(run.err()).doesNotContain("Warning:");
        assertThat(example.has("replay", "timeline", "ls", "dump") ? run.out() : run.out() + run.err())
                .as(run.err())
                .isNotEmpty();
    }

    private void prepare(String store, ManualExample example) throws IOException {
        fill(moved(store), example);
        if (example.has("groups")) {
            addSnapshot(moved(store));
        }
        if (store.contains("://")) {
            String url = WorkerStore.in(dir, "store").url();
            Run.of("sync", "--store", moved(store), url).succeeded();
        }
    }

    private List<String> withPathsMoved(ManualExample example) {
        List<String> args = new ArrayList<>(example.args());
        for (int i = 1; i < args.size(); i++) {
            String arg = args.get(i);
            String before = args.get(i - 1);
            boolean operand = example.has("import", "dump", "checkpoint") && !before.startsWith("-");
            if (arg.contains("://")) {
                args.set(i, WorkerStore.in(dir, "store").url());
            } else if (!arg.startsWith("-") && (operand || PATH_OPTIONS.contains(before) || arg.matches("[/~].*"))) {
                args.set(i, moved(arg).toString());
            }
        }
        return args;
    }

    private Path moved(String path) {
        return dir.resolve(path.replaceFirst("^(\\w+:)?[/~.]+", ""));
    }

    private static void addSnapshot(Path store) throws IOException {
        TopicState topic = new TopicState("", 1, Map.of(), List.of(new TopicState.Offsets(0, 1, 1)));
        try (SnapshotWriter writer = SnapshotWriter.open(store, "manual")) {
            writer.write(new Snapshot(
                    FIRST,
                    "cluster",
                    Map.of("orders", topic, "payments", topic, "users", topic),
                    List.of(new Commit("billing", "payments", 0, 1, "", ""))));
        }
    }

    /** The records carry the topics, keys and headers that the example asks for, so it has something to find. */
    private static void fill(Path store, ManualExample example) throws IOException {
        Set<String> topics = new TreeSet<>(List.of("orders", "payments", "users"));
        topics.addAll(example.valuesOf("-t", "--topic"));
        List<String> keys = new ArrayList<>(List.of("k1"));
        keys.addAll(example.valuesOf("--key"));
        long firstOffset = example.valuesOf("--from-offset").stream()
                .mapToLong(Long::parseLong)
                .findFirst()
                .orElse(0);
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (int i = 0; i < RECORDS; i++) {
                for (String topic : topics) {
                    for (int partition = 0; partition < (topic.equals("orders") ? 4 : 1); partition++) {
                        ArchivedRecord.Builder record = ArchivedRecord.builder(topic, partition)
                                .offset(firstOffset + i)
                                .timestamp(FIRST.plusSeconds(10L * i).toEpochMilli())
                                .key(keys.get(i % keys.size()).getBytes(UTF_8))
                                .value(("{\"n\":" + i + "}").getBytes(UTF_8));
                        for (String header : example.valuesOf("--header")) {
                            String[] parts = header.split("=", 2);
                            record.header(parts[0], parts[parts.length - 1].getBytes(UTF_8));
                        }
                        writer.append(record.build());
                    }
                }
            }
        }
    }
}
