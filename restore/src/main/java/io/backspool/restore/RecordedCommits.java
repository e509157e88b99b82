package io.backspool.restore;

import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.GroupFilter;
import io.backspool.clusterstate.internal.GroupHistory;
import io.backspool.clusterstate.internal.GroupPosition;
import io.backspool.clusterstate.internal.GroupPositions;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import io.backspool.restore.GroupMove.Caveat;
import io.backspool.restore.SkippedCommit.Reason;
import io.backspool.restore.SnapshotChoice.Sighting;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The commits of the selected groups: from each topic's snapshot, or else from {@code __consumer_offsets}. */
final class RecordedCommits {
    private static final String OFFSETS_TOPIC = "__consumer_offsets";

    private final ArchivedTopics archived;
    private final SnapshotChoice snapshots;
    private final Pattern pattern;
    private final List<Entry> entries = new ArrayList<>();
    private final List<SkippedCommit> skipped = new ArrayList<>();
    private final SortedSet<String> unmatched = new TreeSet<>();
    private final List<String> problems = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    /** A commit, and whether it was made in the generation that is restored. */
    record Entry(Commit commit, Instant time, boolean sameGeneration) {
        SkippedCommit skipped(Reason reason) {
            return new SkippedCommit(commit.group(), commit.topic(), commit.partition(), commit.offset(), reason, time);
        }
    }

    RecordedCommits(
            GroupHistory history, ArchivedTopics archived, SnapshotChoice snapshots, Instant time, Pattern pattern)
            throws IOException {
        this.archived = archived;
        this.snapshots = snapshots;
        this.pattern = pattern;
        if (snapshots.latest().isEmpty() && !history.hasOffsetsTopic()) {
            throw new RestoreRefusedException(List.of(new Refusal.NoCommitsRecorded(history.hasSnapshots())));
        }
        Map<String, Sighting> byTopic = snapshots.byTopic();
        Set<Snapshot> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
        byTopic.values().forEach(topic -> distinct.add(topic.snapshot()));
        distinct.forEach(this::takeChosen);
        byTopic.values().stream()
                .filter(topic -> topic.origin().complete().isEmpty())
                .findFirst()
                .ifPresent(topic -> problems.add("No snapshot until then could read all groups of " + topic.topic()
                        + ", so some may be missing."));
        if (history.hasOffsetsTopic() && (byTopic.isEmpty() || !byTopic.keySet().containsAll(archived.names()))) {
            takeOthers(history.at(
                    time, snapshots.latest(), new GroupFilter(Set.of(), null, topic -> !byTopic.containsKey(topic))));
        } else {
            snapshots
                    .latest()
                    .ifPresent(latest -> latest.commits().stream()
                            .filter(commit -> !byTopic.containsKey(commit.topic()))
                            .forEach(commit -> add(new Entry(commit, latest.time(), false))));
        }
        entries.sort(Comparator.comparing(
                Entry::commit,
                Comparator.comparing(Commit::group).thenComparing(Commit::topic).thenComparingInt(Commit::partition)));
    }

    @SuppressWarnings("ReferenceEquality") // Comparing snapshots would compare all their commits.
    private void takeChosen(Snapshot snapshot) {
        for (Commit commit : snapshot.commits()) {
            Sighting topic = snapshots.byTopic().get(commit.topic());
            if (topic != null && topic.snapshot() == snapshot) {
                String id = topic.state().id();
                boolean same = commit.topicId().isEmpty() || id.isEmpty() || id.equals(commit.topicId());
                add(new Entry(commit, topic.time(), same));
            }
        }
    }

    private void takeOthers(GroupPositions positions) {
        problems.addAll(positions.problems());
        warnings.addAll(positions.warnings());
        Set<String> archivers = positions.current().stream()
                .map(GroupPosition::commit)
                .filter(commit ->
                        commit.topic().equals(OFFSETS_TOPIC) && commit.group().startsWith("connect-"))
                .map(Commit::group)
                .collect(Collectors.toCollection(HashSet::new));
        for (GroupPosition position : positions.current()) {
            Commit commit = position.commit();
            Entry entry = new Entry(commit, position.time(), archived.isRestored(commit, position.time()));
            if (!archivers.contains(commit.group())) {
                add(entry);
            } else if (matches(commit)) {
                skipped.add(entry.skipped(Reason.ARCHIVING_CONNECTOR));
            }
        }
        for (GroupPosition position : positions.deleted()) {
            Commit commit = position.commit();
            if (matches(commit) && archived.query().selects(commit.topic(), commit.partition())) {
                skipped.add(
                        new Entry(commit, position.deletedAt().orElse(position.time()), false).skipped(Reason.DELETED));
            }
        }
    }

    private void add(Entry entry) {
        Commit commit = entry.commit();
        if (matches(commit)) {
            entries.add(entry);
        } else if (archived.query().selects(commit.topic(), commit.partition())) {
            unmatched.add(commit.group());
        }
    }

    private boolean matches(Commit commit) {
        return pattern.matcher(commit.group()).matches();
    }

    /** Sorted by group, topic and partition. Some may be in topics that are not restored. */
    List<Entry> entries() {
        return entries;
    }

    List<SkippedCommit> skipped() {
        return skipped;
    }

    /** The groups with commits in the selected topics that the pattern does not match. */
    SortedSet<String> unmatched() {
        return unmatched;
    }

    /** Why the commits may be incomplete, as sentences. */
    List<String> problems() {
        return problems;
    }

    List<String> warnings() {
        return warnings;
    }

    SnapshotChoice snapshots() {
        return snapshots;
    }

    ArchivedTopics archived() {
        return archived;
    }

    /** What a group loses, or had read beyond the archive, given what a pass has seen of its partition. */
    Map<Caveat, Long> caveats(Commit commit, OffsetTranslator.Partition seen) {
        Map<Caveat, Long> caveats = new EnumMap<>(Caveat.class);
        List<PartitionSummary> copies = archived.copies(commit.topic(), commit.partition());
        long end = archived.end(commit.topic(), commit.partition());
        long start = copies.stream()
                .flatMapToLong(copy -> copy.firstOffset().stream())
                .min()
                .orElse(end);
        boolean partial = copies.stream().anyMatch(copy -> copy.records() > seen.records());
        long selectedStart = seen.records() > 0 || archived.query().from().isEmpty() ? seen.firstOld() : end;
        if (commit.offset() < start) {
            caveats.put(Caveat.ARCHIVE_STARTS_LATER, start);
        }
        if (Math.max(commit.offset(), start) < selectedStart && partial) {
            caveats.put(Caveat.SELECTION_STARTS_LATER, selectedStart);
        }
        // Another store may have what one lacks.
        if (copies.size() == 1) {
            copies.get(0).notes().stream()
                    .filter(note ->
                            note.kind() == Note.Kind.GAP && note.lastOffset() >= Math.max(commit.offset(), start))
                    .findFirst()
                    .ifPresent(gap -> caveats.put(Caveat.GAP_AHEAD, gap.firstOffset()));
        }
        if (commit.offset() > end && !isPastMarkersOnly(commit, end)) {
            caveats.put(Caveat.PAST_ARCHIVE_END, end);
        } else if (partial && isCutOff(commit, Math.max(start, seen.nextOld()))) {
            caveats.put(Caveat.PAST_SELECTION_END, Math.max(start, seen.nextOld()));
        }
        return caveats.isEmpty() ? Map.of() : Collections.unmodifiableMap(caveats);
    }

    private boolean isCutOff(Commit commit, long selectedEnd) {
        return (archived.query().to().isPresent() || archived.query().limit().isPresent())
                && commit.offset() > selectedEnd
                && !isPastMarkersOnly(commit, selectedEnd);
    }

    /** A consumer commits past the markers and aborted records at a partition's end, which a sink never sees. */
    private boolean isPastMarkersOnly(Commit commit, long end) {
        Sighting topic = snapshots.byTopic().get(commit.topic());
        if (topic == null || commit.partition() >= topic.state().partitions().size()) {
            return false;
        }
        TopicState.Offsets offsets = topic.state().partitions().get(commit.partition());
        return commit.offset() <= offsets.lastStable()
                && (offsets.recordsEnd() <= end || offsets.recordsEnd() <= offsets.start());
    }
}
