package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Cleanup;
import io.backspool.clusterstate.internal.CompactedTopics;
import io.backspool.model.Removal;
import io.backspool.model.Repack;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool clean}. */
@Command(
        name = "clean",
        description = "Applies retention or compaction now, and repacks. Without --execute, it only prints its plan.",
        footer = {
            "%nExamples:",
            "  backspool clean --store archive --topic orders --config retention.ms=604800000",
            "  backspool clean --store archive --all-topics --config store.max.bytes=500000000000",
            "  backspool clean --store archive --topic users --config retention.policy=compact --execute"
        })
final class CleanCommand implements Callable<Integer> {
    private static final String BUDGET = "store.max.bytes";

    private final Terminal terminal;

    @Option(names = "--store", paramLabel = "DIR", required = true, description = "A store; repeatable.")
    private List<Path> stores = new ArrayList<>();

    @Mixin
    private final TopicOptions topics = new TopicOptions();

    @Option(
            names = "--config",
            paramLabel = "NAME=VALUE",
            description = "A store setting, such as retention.bytes=1000000000; repeatable.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Mixin
    private final ExecuteOptions mode = new ExecuteOptions();

    private long records;
    private long repackedSegments;
    private long savedBytes;

    CleanCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        Set<String> chosen;
        try (Archive archive = Archive.open(stores, terminal::warn)) {
            chosen = topics.choose(archive);
        }
        List<String> overBudget = new ArrayList<>();
        for (Path store : stores) {
            Cleanup cleanup = Cleanup.of(store, settings, chosen::contains)
                    .onRepack(this::printRepack)
                    .onOverBudget(reason -> overBudget.add(store + ": " + reason));
            if (settings.containsKey(BUDGET)) {
                CompactedTopics known = CompactedTopics.in(store);
                cleanup = cleanup.sparingCompacted(
                        topic -> known.isCompacted(topic) || known.lacksSettings(topic, /* awaited= */ false));
            }
            try (ProgressLine progress =
                    ProgressLine.of(terminal, mode.executes() ? "Cleaning" : "Planning", "partitions")) {
                if (mode.executes()) {
                    cleanup.execute(step -> print(store, step), progress);
                } else {
                    cleanup.plan(step -> print(store, step), progress);
                }
            }
        }
        overBudget.forEach(terminal::warn);
        if (settings.keySet().stream().anyMatch(name -> name.endsWith("index.format"))) {
            terminal.say("index.format applies only to active segments and to those that a policy rewrites. To add a"
                    + " key index to the others, run backspool repair with the same setting.");
        }
        terminal.say(summary());
        return mode.executes() && !overBudget.isEmpty() ? ExitCode.FAILED : ExitCode.DONE;
    }

    private void print(Path store, Removal step) {
        records += step.records();
        String where = stores.size() > 1 && step.policy().equals(BUDGET) ? store + ": " : "";
        terminal.print(where + RemovalText.of(step, mode.executes()));
    }

    private void printRepack(Repack repack) {
        repackedSegments += repack.segments();
        savedBytes += repack.bytesBefore() - repack.bytesAfter();
        boolean done = mode.executes();
        terminal.print(HumanFormat.partition(repack.topic(), repack.partition(), repack.generation())
                + (done ? ": repacked " : ": would repack ")
                + RemovalText.segments(
                        repack.segments(), repack.firstOffset(), repack.lastOffset(), repack.bytesBefore())
                + (done ? " into " : " into about ")
                + HumanFormat.size(repack.bytesAfter()));
    }

    private String summary() {
        if (repackedSegments > 0) {
            String saving = "Repacking " + HumanFormat.count(repackedSegments, "segment")
                    + (mode.executes() ? " saved " : " would save about ") + HumanFormat.size(savedBytes) + ". ";
            return saving + mode.removed(records);
        }
        if (records == 0) {
            return settings.isEmpty()
                    ? "Nothing to remove: by default all is kept. Set a limit, as in --config retention.ms=604800000."
                    : "Nothing to remove.";
        }
        return mode.removed(records);
    }
}
