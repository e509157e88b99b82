package io.backspool.cli.internal;

import static io.backspool.text.internal.HumanFormat.count;
import static io.backspool.text.internal.HumanFormat.number;

import io.backspool.Archive;
import io.backspool.cli.internal.format.TerminalEscapes;
import io.backspool.model.BadInputException;
import io.backspool.restore.Rollback;
import io.backspool.restore.RollbackPlan;
import io.backspool.restore.RollbackPlan.Example;
import io.backspool.restore.RollbackPlan.Kind;
import io.backspool.restore.RollbackPlan.Outcome;
import io.backspool.restore.RollbackRefusal;
import io.backspool.restore.RollbackRefusal.Reason;
import io.backspool.restore.RollbackRefusedException;
import io.backspool.restore.RollbackRequest;
import io.backspool.text.internal.time.TimePrinter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One run of {@link RollbackCommand}. It is a class apart so that no other command loads the restore library. */
final class RollbackSession {
    private static final int SHOWN_KEY_BYTES = 60;
    private static final int SHOWN_ALIKE = 3;
    private static final String AGAIN = "run the same command again once the archive has caught up.";

    private final Terminal terminal;
    private final RollbackCommand options;
    private final TimePrinter times;

    RollbackSession(Terminal terminal, RollbackCommand options, TimePrinter times) {
        this.terminal = terminal;
        this.options = options;
        this.times = times;
    }

    int run(Archive archive, Instant time, InstantSource clock) throws IOException {
        RollbackRequest request = RollbackRequest.of(options.cluster.bootstrapServers, options.topic, time)
                .clientConfig(options.cluster.clientConfig())
                .clientConfigName("--command-config")
                .force(options.force)
                .undoLate(options.undoLate)
                .clock(clock);
        try (Rollback rollback = Rollback.connect(request, terminal::warn)) {
            try (RollbackPlan plan = plan(rollback, archive)) {
                terminal.print("Cluster: " + rollback.cluster() + ".");
                terminal.print("Rollback of " + options.topic + " to its state before " + times.print(time) + ":");
                describe(plan);
                if (!options.execution.executes()) {
                    terminal.say("Would send " + count(plan.records(), "record") + ". Nothing was sent"
                            + (plan.records() == 0 ? "." : ": add --execute."));
                    return ExitCode.DONE;
                }
                return GracefulShutdown.around(() -> execute(plan), Thread.currentThread()::interrupt);
            } catch (RollbackRefusedException e) {
                BadInputException worded = new BadInputException(
                        refusal(e.refusals()) + "\nNothing was sent to the cluster " + rollback.cluster() + ".");
                worded.initCause(e);
                throw worded;
            }
        }
    }

    private RollbackPlan plan(Rollback rollback, Archive archive) throws IOException {
        try (ProgressLine progress = ProgressLine.of(terminal, "Planning", "records")) {
            return rollback.plan(archive, progress::step);
        }
    }

    private void describe(RollbackPlan plan) {
        describe(plan, Kind.CHANGED, "changed key", "to get the value and headers of that time");
        describe(plan, Kind.RETURNED, "returned key", "deleted since, to come back");
        describe(plan, Kind.REMOVED, "removed key", "new since, to get a tombstone");
        if (plan.count(Kind.LATE) > 0) {
            terminal.warn("Late records decide the state of " + count(plan.count(Kind.LATE), "key")
                    + ": they are dated before that time, but were written after it or after a record with a later date. "
                    + (options.undoLate
                            ? "They are undone."
                            : "They are NOT undone. If they are bad too, add --undo-late or give an earlier --to.")
                    + examples(plan, Kind.LATE));
        }
        if (plan.count(Kind.EXPIRED) > 0) {
            terminal.warn("Kafka has deleted the start of the log, and " + count(plan.count(Kind.EXPIRED), "key")
                    + " with it. Such a key does not come back, since it may have been gone by that time."
                    + examples(plan, Kind.EXPIRED));
        }
        firstOf(plan.warnings()).forEach(terminal::warn);
        byReason(plan.forced())
                .values()
                .forEach(alike -> firstOf(alike).forEach(text -> terminal.warn(text + " Going on with --force.")));
    }

    private void describe(RollbackPlan plan, Kind kind, String noun, String meaning) {
        long keys = plan.count(kind);
        terminal.print("  " + count(keys, noun) + (keys == 0 ? "" : ", " + meaning + ":" + examples(plan, kind)));
    }

    private String examples(RollbackPlan plan, Kind kind) {
        List<Example> examples = plan.examples(kind);
        long more = plan.count(kind) - examples.size();
        return examples.stream().map(this::example).collect(Collectors.joining())
                + (more == 0 ? "" : "\n    and " + number(more) + " more");
    }

    private String example(Example example) {
        ByteBuffer key = example.key().duplicate();
        byte[] shown = new byte[Math.min(SHOWN_KEY_BYTES, key.remaining())];
        key.get(shown);
        return "\n    '" + TerminalEscapes.escape(shown) + (key.hasRemaining() ? "'..." : "'") + " (partition "
                + example.partition() + ", offset " + number(example.offset())
                + (example.timestamp() < 0 ? "" : ", " + times.print(Instant.ofEpochMilli(example.timestamp()))) + ")";
    }

    private int execute(RollbackPlan plan) throws IOException {
        Outcome outcome;
        try (ProgressLine progress = ProgressLine.of(terminal, "Sending", "records")) {
            outcome = plan.execute(sent -> progress.update(sent, plan.records()));
        }
        if (outcome.failure().isPresent()) {
            terminal.error(outcome.failure().get() + "\nSent " + number(outcome.sent()) + " of "
                    + count(plan.records(), "record") + "; others that were on their way may have arrived too."
                    + " To finish, " + AGAIN);
            return ExitCode.FAILED;
        }
        String sent = "Sent " + count(outcome.sent(), "record") + ".";
        if (!outcome.writtenByOthers().isEmpty()) {
            terminal.error(sent + " But something else wrote to "
                    + outcome.writtenByOthers().stream()
                            .map(partition -> options.topic + "-" + partition)
                            .collect(Collectors.joining(", "))
                    + " meanwhile, so the topic may not have its state of that time. Stop that writer, and " + AGAIN);
            return ExitCode.FAILED;
        }
        terminal.say(sent);
        return ExitCode.DONE;
    }

    private static String refusal(List<RollbackRefusal> refusals) {
        List<String> lines = new ArrayList<>();
        byReason(refusals).forEach((reason, alike) -> {
            lines.addAll(firstOf(alike));
            lines.add(advice(reason));
        });
        if (refusals.stream().allMatch(refusal -> refusal.reason().isForceable())) {
            lines.add("A key of that time could look new and be deleted, stay deleted, or get an older value."
                    + " To go on all the same, add --force, and read the plan before you add --execute.");
        }
        lines.removeIf(String::isEmpty);
        return String.join("\n", lines);
    }

    private static String advice(Reason reason) {
        return switch (reason) {
            case NO_TOPIC -> "Check the cluster's address. To bring a lost topic back, use `backspool restore`.";
            case NOT_COMPACTED -> "To copy the records before a time to another topic, use `backspool restore`.";
            case OTHER_TOPIC ->
                "This is not the topic that was archived: it was recreated or truncated, or is another cluster's.";
            case ARCHIVE_BEHIND, CONCURRENT_WRITER -> "Stop whatever writes to the topic, and " + AGAIN;
            case OPEN_TRANSACTION ->
                "It could still commit. Stop its producer, and wait until the transaction has ended or timed out.";
            case RECORD_TOO_LARGE -> "Raise that limit, or set compression.type in --command-config.";
            case NO_TIMESTAMP -> "With --undo-late, a record's place in its partition counts instead.";
            default -> "";
        };
    }

    private static Map<Reason, List<String>> byReason(List<RollbackRefusal> refusals) {
        return refusals.stream()
                .collect(Collectors.groupingBy(
                        RollbackRefusal::reason,
                        TreeMap::new,
                        Collectors.mapping(RollbackRefusal::explanation, Collectors.toList())));
    }

    /** Each of a thousand partitions may have the same to say. */
    private static List<String> firstOf(List<String> alike) {
        List<String> shown = new ArrayList<>(alike.subList(0, Math.min(SHOWN_ALIKE, alike.size())));
        if (alike.size() > SHOWN_ALIKE) {
            shown.add("And " + number(alike.size() - SHOWN_ALIKE) + " more like that.");
        }
        return shown;
    }
}
