package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.model.BadInputException;
import io.backspool.restore.Restore;
import io.backspool.restore.RestorePlan;
import io.backspool.restore.RestorePlan.Outcome;
import io.backspool.restore.RestoreRefusedException;
import io.backspool.restore.RestoreRequest;
import io.backspool.restore.RestoreRequest.Mode;
import io.backspool.restore.RestoreRequest.Partitioning;
import io.backspool.restore.RestoreRequest.Timestamps;
import io.backspool.restore.ResumePoint;
import io.backspool.restore.TopicPlan;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.time.TimeParser;
import io.backspool.text.internal.time.TimePrinter;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One run of {@link RestoreCommand}. It is a class apart so that no other command loads the restore library. */
final class RestoreSession implements AutoCloseable {
    private final Terminal terminal;
    private final RestoreOptions options;
    private final Restore restore;

    RestoreSession(
            Terminal terminal, RestoreOptions options, boolean allGenerations, InstantSource clock, TimeParser times)
            throws IOException {
        this.terminal = terminal;
        this.options = options;
        options.check();
        Mode append = options.force ? Mode.FORCE_APPEND : Mode.APPEND;
        Map<String, String> clientConfig = options.cluster.clientConfig();
        RestoreRequest request = RestoreRequest.of(options.cluster.bootstrapServers)
                .clientConfig(clientConfig)
                .clientConfigName("--command-config")
                .renames(options.renames)
                .mode(options.append ? append : options.resume ? Mode.RESUME : Mode.EMPTY)
                .resumeAt(options.resumeAt.stream().map(ResumePoint::parse).toList())
                .allGenerations(allGenerations)
                .partitioning(Partitioning.valueOf(options.partitioning.name()))
                .timestamps(Timestamps.valueOf(options.timestamps.name()))
                .topicConfig(options.topicConfig)
                .clock(clock);
        request = options.speed == null ? request : request.speed(options.speed);
        request = options.replicationFactor == null ? request : request.replicationFactor(options.replicationFactor);
        request = options.groups == null ? request : request.groups(options.groups);
        request = options.offsetMap == null ? request : request.offsetMap(options.offsetMap);
        if (options.groupsAt != null) {
            request = request.groupsAt(SelectionOptions.parse("--groups-at", options.groupsAt, times::parseOption));
        }
        if (!Set.of("all", "-1")
                .contains(clientConfig.getOrDefault("acks", "all").strip())) {
            terminal.warn("A restore always uses acks=all, whatever " + options.cluster.commandConfig + " says.");
        }
        restore = Restore.connect(request, terminal::warn);
    }

    int run(Archive archive, Query query, Search search, TimePrinter times, boolean executes) throws IOException {
        ReplayReport report = new ReplayReport(query, times);
        try (RestorePlan plan = plan(archive, search.narrow(query, archive))) {
            terminal.warnOnce(search.warnings());
            if (plan.topics().isEmpty()) {
                report.window().ifPresent(terminal::say);
                return finish(report.nothing(archive.partitions(query)) + " Nothing was sent.", plan);
            }
            terminal.print("Cluster: " + restore.cluster() + ".");
            terminal.print(report.window().orElse("Window: from the beginning to the end."));
            RestoreSnapshotText snapshots = new RestoreSnapshotText(plan, times);
            Optional<RestoreGroupsText> groups = plan.groups().map(moves -> new RestoreGroupsText(moves, times));
            snapshots.describe().forEach(terminal::print);
            new RestorePlanText(options, times).describe(plan).forEach(terminal::print);
            groups.ifPresent(text -> text.describe().forEach(terminal::print));
            RestorePlanText.warnings(plan).forEach(terminal::warn);
            snapshots.warnings().forEach(terminal::warn);
            groups.ifPresent(text -> text.warnings().forEach(terminal::warn));
            long done = plan.topics().stream().mapToLong(TopicPlan::done).sum();
            long left = plan.topics().stream().mapToLong(TopicPlan::records).sum() - done;
            if (!executes) {
                return finish(
                        "Would restore " + HumanFormat.count(left, "record")
                                + groups.map(text -> ", and set " + text.groups())
                                        .orElse("") + ". Nothing was sent: add --execute.",
                        plan);
            }
            String set = groups.map(text -> " Set " + text.groups() + ".").orElse("");
            return GracefulShutdown.around(() -> execute(plan, done, left, set), Thread.currentThread()::interrupt);
        } catch (RestoreRefusedException e) {
            BadInputException worded = new BadInputException(RefusalText.of(
                    e.refusals(), options.timestamps == RestoreOptions.Timestamps.SHIFT, restore.cluster()));
            worded.initCause(e);
            throw worded;
        }
    }

    private RestorePlan plan(Archive archive, Query query) throws IOException {
        try (ProgressLine progress = ProgressLine.of(terminal, "Planning", "records")) {
            return restore.plan(archive, query, progress::step);
        }
    }

    private int execute(RestorePlan plan, long done, long left, String groupsSet) throws IOException {
        String earlier = done == 0 ? "" : " An earlier run had restored " + HumanFormat.number(done) + ".";
        Outcome outcome;
        try (ProgressLine progress = ProgressLine.of(terminal, "Restoring", "records")) {
            outcome = plan.execute(sent -> progress.update(sent, left));
        }
        if (outcome.failure().isPresent() && plan.hasStoredAll()) {
            terminal.error(outcome.failure().get() + "\nAll records are restored. " + wayForward(outcome));
            return ExitCode.FAILED;
        }
        if (outcome.failure().isPresent()) {
            terminal.error(outcome.failure().get() + "\nRestored " + HumanFormat.number(outcome.sent()) + " of "
                    + HumanFormat.count(left, "record") + "; others that were on their way may have arrived too."
                    + earlier
                    + (options.groups == null ? "" : " No group was set.")
                    + (outcome.resumable() ? " " + wayForward(outcome) : ""));
            return ExitCode.FAILED;
        }
        String newer = outcome.sent() < left
                ? " The plan also counted " + HumanFormat.number(left - outcome.sent())
                        + " that reached the store after the restore had begun."
                : "";
        int exitCode = finish(
                "Restored " + HumanFormat.count(outcome.sent(), "record") + ", with new offsets." + earlier + newer
                        + groupsSet + (options.offsetMap == null ? "" : " Wrote " + options.offsetMap + "."),
                plan);
        RestorePlanText.commandsForLater(plan, options.cluster).forEach(terminal::say);
        return exitCode;
    }

    private int finish(String summary, RestorePlan plan) {
        if (plan.damagedRanges() > 0 || plan.unjudged() > 0) {
            terminal.error(summary
                    + (plan.damagedRanges() > 0
                            ? " Skipped " + HumanFormat.count(plan.damagedRanges(), "damaged range") + "."
                            : "")
                    + (plan.unjudged() > 0 ? " " + Search.leftOut(plan.unjudged()) : ""));
            return ExitCode.FAILED;
        }
        if (!plan.isExact()) {
            terminal.error(summary + " Something may be missing or repeated: see the warnings above.");
            return ExitCode.FAILED;
        }
        terminal.say(summary);
        return ExitCode.DONE;
    }

    private String wayForward(Outcome outcome) {
        if (!options.append) {
            return "Once the cause is fixed, run it again with --resume.";
        }
        return "Running it again as it is would add those again. Once the cause is fixed, run it with"
                + (options.resumeAt.isEmpty() ? " this as well:" : " this in place of its --resume-at:")
                + "\n  --resume-at "
                + outcome.resumeAt().stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    @Override
    public void close() {
        restore.close();
    }
}
