package io.backspool.cli.internal;

import io.backspool.restore.GroupsPlan;
import io.backspool.restore.RestorePlan;
import io.backspool.restore.SnapshotUse;
import io.backspool.restore.TopicPlan;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.time.TimePrinter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The snapshots that a restore goes by, in words. */
final class RestoreSnapshotText {
    /** On a busy cluster the archive is always a poll or two behind. */
    private static final Duration STALE = Duration.ofMinutes(10);

    private final List<SnapshotUse> forTopics;
    private final List<SnapshotUse> forGroups;
    private final List<TopicPlan> topics;
    private final TimePrinter times;

    RestoreSnapshotText(RestorePlan plan, TimePrinter times) {
        forTopics = plan.snapshots();
        forGroups = plan.groups().map(GroupsPlan::snapshots).orElse(List.of());
        topics = plan.topics();
        this.times = times;
    }

    List<String> describe() {
        List<String> lines = new ArrayList<>();
        boolean differ = !forGroups.isEmpty() && !forGroups.equals(forTopics);
        forTopics.forEach(use -> lines.add(line(differ ? "Snapshot for settings" : "Snapshot", use, forTopics)));
        if (differ) {
            forGroups.forEach(use -> lines.add(line("Snapshot for groups", use, forGroups)));
        }
        return lines;
    }

    private String line(String heading, SnapshotUse use, List<SnapshotUse> all) {
        return heading + ": " + times.print(use.time()) + ", of the cluster " + Terminal.printable(use.clusterId())
                + (all.size() > 1 ? ", for " + UserText.some(use.topics()) : "") + "."
                + (use.recreated().isEmpty() ? "" : " Recreated since: " + UserText.some(use.recreated()) + ".")
                + use.passedOver()
                        .map(time -> " The archive has not caught up with later ones, up to " + times.print(time)
                                + (use.lagging().isEmpty() ? "" : ", in " + UserText.some(use.lagging())) + ".")
                        .orElse("");
    }

    Set<String> warnings() {
        Set<String> warnings = new LinkedHashSet<>();
        Stream.concat(forTopics.stream(), forGroups.stream()).forEach(use -> {
            use.problems()
                    .forEach(problem ->
                            warnings.add("The snapshot of " + times.print(use.time()) + " is partial. " + problem));
            if (!use.behind().isEmpty()) {
                warnings.add(
                        "The archive has not caught up with any snapshot. It lacks records that the cluster had at "
                                + times.print(use.time()) + " in " + UserText.some(use.behind())
                                + ", so an application's restored state may be older than its position.");
            }
            if (!use.openTransactions().isEmpty()) {
                warnings.add("A transaction was open in " + UserText.some(use.openTransactions()) + " at "
                        + times.print(use.time()) + ", and the records behind it were never archived. A group may have"
                        + " committed the input that they came from.");
            }
        });
        warnOfAge(warnings);
        return warnings;
    }

    private void warnOfAge(Set<String> warnings) {
        for (SnapshotUse use : forGroups) {
            if (use.passedOver().isEmpty() && forTopics.contains(use)) {
                topics.stream()
                        .filter(topic -> !Collections.disjoint(topic.sources(), use.topics()))
                        .flatMap(topic -> topic.latest().stream())
                        .max(Comparator.naturalOrder())
                        .map(latest -> Duration.between(use.time(), latest))
                        .filter(age -> age.compareTo(STALE) > 0)
                        .ifPresent(age -> warnings.add("The snapshot of " + times.print(use.time()) + " is "
                                + HumanFormat.duration(age) + " older than the last record. Groups read again what"
                                + " they had read since, and newer groups and settings are missing."));
            }
            use.passedOver()
                    .map(newest -> Duration.between(use.time(), newest))
                    .filter(age -> age.compareTo(STALE) > 0)
                    .ifPresent(age -> warnings.add("The groups' positions are " + HumanFormat.duration(age)
                            + " older than the newest snapshot's, since the archive lacks records of "
                            + UserText.some(use.lagging())
                            + ". If no application's state is there, restore that topic in a run of its own."));
        }
    }
}
