package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.Names;
import io.backspool.clusterstate.internal.Poll;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.SnapshotPoller;
import io.backspool.clusterstate.internal.SnapshotRecorder;
import io.backspool.clusterstate.internal.SnapshotWriter;
import io.backspool.model.BackspoolException;
import io.backspool.model.BadInputException;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool snapshot}. */
@Command(
        name = "snapshot",
        description = "Records a cluster's topic settings and group offsets in a store, now.",
        footer = {
            "%nExamples:",
            "  backspool snapshot --store archive -b kafka:9092 --exclude-group connect-backspool",
            "  backspool snapshot --store archive -b kafka:9093 --command-config client.properties --include 'shop.*'"
        })
final class SnapshotCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final InstantSource clock;

    @Option(names = "--store", paramLabel = "DIR", required = true, description = "The store that keeps the snapshot.")
    private Path store = Path.of("");

    @Mixin
    private final ClusterOptions cluster = new ClusterOptions();

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            split = ",",
            description = "A topic; repeatable. The default is those of the store and of its earlier snapshots.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--include", paramLabel = "REGEX", description = "The cluster's topics whose whole name matches.")
    private @Nullable Pattern include;

    @Option(names = "--exclude", paramLabel = "REGEX", description = "Leave out the topics whose whole name matches.")
    private @Nullable Pattern exclude;

    @Option(
            names = "--exclude-group",
            paramLabel = "GROUP",
            description = "Leave out a group, such as the archiving connector's; repeatable.")
    private List<String> excludedGroups = new ArrayList<>();

    SnapshotCommand(Terminal terminal, InstantSource clock) {
        this.terminal = terminal;
        this.clock = clock;
    }

    @Override
    public Integer call() throws IOException {
        ClientSettings settings = new ClientSettings(
                cluster.bootstrapServers, cluster.clientConfig(), "--command-config", SnapshotPoller.PURPOSE);
        Predicate<String> wanted =
                exclude == null ? topic -> true : exclude.asMatchPredicate().negate();
        Set<String> named = new TreeSet<>(topics);
        Predicate<String> pattern = include == null ? null : include.asMatchPredicate();
        if (named.isEmpty() && pattern == null) {
            try (Archive archive = StoreOptions.open(List.of(store), terminal)) {
                archive.partitions(Query.allTopics()).forEach(partition -> named.add(partition.topic()));
                pattern = snapshotTopics(archive)::contains;
            }
        }
        named.removeIf(wanted.negate());
        named.forEach(SnapshotRecorder::checkTopic);
        pattern = pattern == null ? null : pattern.and(wanted);
        SnapshotWriter.Identity identity = new SnapshotWriter.Identity("command", Set.of(), SnapshotWriter.KEEP_ALL);
        try (SnapshotRecorder recorder = new SnapshotRecorder(store, identity, settings, clock, terminal::warn)) {
            recorder.leaveOut(excludedGroups);
            // Asking first means that a wrong address or pattern leaves the store as it was.
            if (recorder.listTopics(pattern == null ? topic -> false : pattern).isEmpty() && named.isEmpty()) {
                throw new BadInputException(
                        include == null
                                ? "There is no topic to take a snapshot of. Name some with --topic or --include."
                                : "None of the topics that the cluster shows matches '" + include + "'"
                                        + (exclude == null ? "." : " and not '" + exclude + "'."));
            }
            return report(recorder.record(named, pattern), named);
        }
    }

    /** An empty topic may have no partition in the store. */
    private static Set<String> snapshotTopics(Archive archive) throws IOException {
        try {
            return SnapshotHistory.of(archive)
                    .latest()
                    .map(snapshot -> snapshot.topics().keySet())
                    .orElse(Set.of());
        } catch (BackspoolException e) {
            // The recorder warns of this, and damage must not stop new snapshots.
            return Set.of();
        }
    }

    private int report(Poll poll, Set<String> named) {
        Snapshot snapshot = poll.snapshot();
        poll.warnings().forEach(terminal::warn);
        snapshot.problems().forEach(terminal::error);
        named.retainAll(poll.missingTopics());
        if (!named.isEmpty()) {
            terminal.error("The cluster does not have " + Names.some("topic", named)
                    + ". Use --exclude for one that was deleted on purpose.");
        }
        boolean partial = poll.isPartial() || !named.isEmpty();
        terminal.say("Took a " + (partial ? "partial " : "") + "snapshot of the cluster " + snapshot.clusterId() + ": "
                + HumanFormat.count(snapshot.topics().size(), "topic") + ", and "
                + HumanFormat.count(snapshot.commits().size(), "commit") + " of "
                + HumanFormat.count(
                        snapshot.commits().stream()
                                .map(Commit::group)
                                .distinct()
                                .count(),
                        "group")
                + (partial ? ". What earlier snapshots have of the rest is kept." : "."));
        return partial ? ExitCode.FAILED : ExitCode.DONE;
    }
}
