package io.backspool.cli.internal;

import static io.backspool.text.internal.HumanFormat.count;
import static io.backspool.text.internal.HumanFormat.number;

import io.backspool.restore.GroupMove;
import io.backspool.restore.GroupsPlan;
import io.backspool.restore.SkippedCommit;
import io.backspool.text.internal.time.TimePrinter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Where a restore will set the consumer groups, in words. */
final class RestoreGroupsText {
    /** With more positions than this, each group gets one line. */
    private static final int MAX_ROWS = 200;

    private static final int POSITIONS_IN_A_LINE = 3;
    private static final int MAX_WARNINGS_OF_A_KIND = 20;

    private final GroupsPlan plan;
    private final TimePrinter times;
    private final Map<String, List<GroupMove>> byGroup;

    RestoreGroupsText(GroupsPlan plan, TimePrinter times) {
        this.plan = plan;
        this.times = times;
        byGroup = byGroup(plan.moves());
    }

    private static Map<String, List<GroupMove>> byGroup(List<GroupMove> moves) {
        return moves.stream().collect(Collectors.groupingBy(GroupMove::group, TreeMap::new, Collectors.toList()));
    }

    /** Such as {@code 2 groups}. */
    String groups() {
        return count(byGroup.size(), "group");
    }

    List<String> describe() {
        List<String> lines = new ArrayList<>();
        if (!byGroup.isEmpty()) {
            lines.add("Groups: each is set at the first record that it had not read"
                    + (plan.snapshots().isEmpty() ? ", by its commits in __consumer_offsets." : "."));
            boolean whole = plan.moves().size() <= MAX_ROWS || byGroup.size() == 1;
            (whole ? eachPosition() : eachGroup()).lines().forEach(line -> lines.add("  " + line));
            if (!whole) {
                lines.add("  To see all positions of a group, plan with its name as --groups.");
            }
        }
        plan.skipped().stream()
                .collect(Collectors.groupingBy(SkippedCommit::reason, TreeMap::new, Collectors.toList()))
                .forEach((reason, commits) -> lines.add(skipped(reason, commits)));
        return lines;
    }

    private String eachPosition() {
        TextTable<GroupMove> table = new TextTable<>();
        table.left("GROUP", move -> Terminal.printable(move.group()));
        table.left("TOPIC", GroupMove::newTopic);
        table.right("PARTITION", move -> Integer.toString(move.partition()));
        table.right("OLD OFFSET", move -> Long.toString(move.oldOffset()));
        table.right("NEW OFFSET", move -> Long.toString(move.newOffset()));
        table.right("TO READ", move -> number(move.unread()));
        if (plan.moves().stream().anyMatch(move -> move.replaced().isPresent())) {
            table.right(
                    "REPLACES",
                    move -> move.replaced().isPresent()
                            ? Long.toString(move.replaced().getAsLong())
                            : "-");
        }
        return table.render(plan.moves());
    }

    private String eachGroup() {
        TextTable<List<GroupMove>> table = new TextTable<>();
        table.left("GROUP", moves -> Terminal.printable(moves.get(0).group()));
        table.right(
                "TO READ",
                moves -> number(moves.stream().mapToLong(GroupMove::unread).sum()));
        table.left(
                "OLD -> NEW OFFSET",
                moves -> UserText.some(
                        moves.stream()
                                .map(move -> move.newTopic() + "-" + move.partition() + ": " + move.oldOffset() + " -> "
                                        + move.newOffset())
                                .toList(),
                        POSITIONS_IN_A_LINE));
        return table.render(List.copyOf(byGroup.values()));
    }

    private String skipped(SkippedCommit.Reason reason, List<SkippedCommit> commits) {
        String which = "Not carried over: " + count(commits.size(), "commit") + " of "
                + UserText.some(commits.stream().map(SkippedCommit::group).toList()) + " in "
                + UserText.some(commits.stream().map(SkippedCommit::topic).toList());
        Instant last = commits.stream()
                .map(SkippedCommit::time)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return which
                + switch (reason) {
                    case NOT_RESTORED -> ", whose partitions are not restored.";
                    case DELETED ->
                        ", which Kafka had deleted by " + times.print(last)
                                + ", as it does with a topic's. To have them, give an earlier --groups-at.";
                    case AFTER_SNAPSHOT -> ", where there was none yet at the snapshot.";
                    case ARCHIVING_CONNECTOR -> ", which is the archiving connector's own group.";
                };
    }

    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (byGroup.isEmpty()) {
            warnings.add("No group will be set: the archive knows no commit of those named in the restored topics.");
        }
        List<String> late = plan.skipped().stream()
                .filter(commit -> commit.reason() == SkippedCommit.Reason.AFTER_SNAPSHOT)
                .map(SkippedCommit::group)
                .toList();
        if (!late.isEmpty()) {
            warnings.add("Some positions of " + UserText.some(late) + " are newer than the snapshot, and are not set."
                    + " Their consumers skip records unless auto.offset.reset is earliest. `backspool groups` shows"
                    + " those positions, and --offset-map translates them.");
        }
        List<String> replacing = plan.moves().stream()
                .filter(move -> move.replaced().orElse(move.newOffset()) != move.newOffset())
                .map(GroupMove::group)
                .toList();
        if (!replacing.isEmpty()) {
            warnings.add("The cluster already has other commits in the restored partitions for "
                    + UserText.some(replacing) + ". They are replaced.");
        }
        for (GroupMove.Caveat caveat : GroupMove.Caveat.values()) {
            Map<String, List<GroupMove>> affected = byGroup(plan.moves().stream()
                    .filter(move -> move.caveats().containsKey(caveat))
                    .toList());
            affected.values().stream()
                    .limit(MAX_WARNINGS_OF_A_KIND)
                    .forEach(moves -> warnings.add(warning(caveat, moves)));
            if (affected.size() > MAX_WARNINGS_OF_A_KIND) {
                warnings.add(
                        "The same goes for " + count(affected.size() - MAX_WARNINGS_OF_A_KIND, "more group") + ".");
            }
        }
        return warnings;
    }

    private static String warning(GroupMove.Caveat caveat, List<GroupMove> moves) {
        GroupMove move = moves.get(0);
        long offset = move.caveats().getOrDefault(caveat, 0L);
        return "The group " + Terminal.printable(move.group()) + " stood at " + move.oldOffset() + " in " + move.topic()
                + "-" + move.partition() + ", and "
                + switch (caveat) {
                    case ARCHIVE_STARTS_LATER ->
                        "the archive starts at " + offset + ": it loses any unread records before that.";
                    case SELECTION_STARTS_LATER ->
                        "the selection starts at " + offset + ": it loses any unread records before that.";
                    case GAP_AHEAD -> "the archive has a gap at " + offset + ": it loses the records there.";
                    case PAST_ARCHIVE_END ->
                        "had read past the archive's end at " + offset + ": it goes on at the end of what is restored.";
                    case PAST_SELECTION_END ->
                        "had read past the selection's end at " + offset
                                + ": it goes on at the end of what is restored.";
                }
                + (moves.size() > 1 ? " Likewise in " + count(moves.size() - 1, "more partition") + "." : "");
    }
}
