package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.Commit;
import io.backspool.clusterstate.internal.GroupFilter;
import io.backspool.clusterstate.internal.GroupHistory;
import io.backspool.clusterstate.internal.GroupPosition;
import io.backspool.clusterstate.internal.GroupPositions;
import io.backspool.clusterstate.internal.Names;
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
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The commits of the selected groups: from each topic's snapshot, or else from {@code __consumer_offsets}. */
final class RecordedCommits {
    private static final String OFFSETS_TOPIC = "__consumer_offsets";
    private static final String CONNECTOR_PREFIX = "connect-";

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

    private record Place(String group, String topic, int partition) {
        static Place of(Commit commit) {
            return new Place(commit.group(), commit.topic(), commit.partition());
        }

        Place in(int otherPartition) {
            return new Place(group, topic, otherPartition);
        }
    }

    RecordedCommits(
            GroupHistory history, ArchivedTopics archived, SnapshotChoice snapshots, Instant time, Pattern pattern)
            throws IOException {
        this.archived = archived;
        this.snapshots = snapshots;
        this.pattern = pattern;
        if (snapshots.latest().isEmpty() && !history.hasOffsetsTopic()) {
            throw new RestoreRefusedException(List.of(new RestoreRefusal.NoCommitsRecorded(history.hasSnapshots())));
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
        takeLater(history, time);
        startAddedPartitions();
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
        List<String> unknown = archived.names().stream()
                .filter(topic ->
                        !history.hasOffsetsTopic() && !byTopic.containsKey(topic) && archived.hasRecords(topic))
                .toList();
        if (!unknown.isEmpty()) {
            problems.add("No snapshot until then has " + Names.some("topic", unknown)
                    + ", so any group that read there is not set.");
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
                add(new Entry(commit, topic.time(), !isLeftOver(commit, topic)));
            }
        }
    }

    /** A consumer that outlives its topic can commit its old position in the new one, beyond any record. */
    private boolean isLeftOver(Commit commit, Sighting topic) {
        return archived.generation(commit.topic()).orElse(0) > 0
                && offsets(commit, topic)
                        .filter(offsets -> commit.offset() > offsets.highWatermark())
                        .isPresent();
    }

    /**
     * Finds the positions that groups first had after their topic's snapshot. They cannot be trusted to agree with the
     * restored state. But where a partition had no records yet, the group had read none.
     */
    private void takeLater(GroupHistory history, Instant time) throws IOException {
        Map<String, Sighting> byTopic = snapshots.byTopic();
        if (byTopic.isEmpty()) {
            return;
        }
        Set<Place> taken = places();
        List<GroupPosition> later = history
                .at(time, snapshots.latest(), new GroupFilter(Set.of(), pattern, byTopic::containsKey))
                .current()
                .stream()
                .filter(position -> archived.query()
                        .selects(position.commit().topic(), position.commit().partition()))
                .toList();
        for (GroupPosition position : later) {
            Commit commit = position.commit();
            Sighting topic = requireNonNull(byTopic.get(commit.topic()));
            boolean isPolled = position.source() == GroupPosition.Source.SNAPSHOT;
            // Snapshots leave the archiving connector's group out, and __consumer_offsets does not.
            if (taken.contains(Place.of(commit))
                    || (!isPolled && commit.group().startsWith(CONNECTOR_PREFIX))
                    || !archived.isRestored(commit, position.time())) {
                continue;
            }
            if (offsets(commit, topic).map(TopicState.Offsets::highWatermark).orElse(0L) == 0) {
                entries.add(atStart(Place.of(commit), topic));
            } else {
                skipped.add(new Entry(commit, position.time(), true).skipped(Reason.AFTER_SNAPSHOT));
            }
        }
        if (later.stream()
                .anyMatch(position -> position.source() == GroupPosition.Source.BROKER
                        && position.time()
                                .isAfter(requireNonNull(
                                                byTopic.get(position.commit().topic()))
                                        .time()))) {
            warnings.add("A broker's directory has later commits than the snapshot, which are not used. To go by"
                    + " those, restore from the brokers' directories alone.");
        }
    }

    /** A group that read a whole topic had read nothing in the partitions that were added after the snapshot. */
    private void startAddedPartitions() {
        Set<Place> taken = places();
        for (Place first : taken) {
            Sighting topic = requireNonNull(snapshots.byTopic().get(first.topic()));
            int known = topic.state().partitions().size();
            if (first.partition() == 0
                    && IntStream.range(0, known).mapToObj(first::in).allMatch(taken::contains)) {
                IntStream.range(known, archived.partitionCount(first.topic()))
                        .filter(partition -> archived.copies(first.topic(), partition).stream()
                                .anyMatch(copy -> copy.records() > 0))
                        .mapToObj(first::in)
                        .filter(place -> !taken.contains(place))
                        .forEach(place -> entries.add(atStart(place, topic)));
            }
        }
    }

    private Set<Place> places() {
        return entries.stream().map(entry -> Place.of(entry.commit())).collect(Collectors.toSet());
    }

    private static Entry atStart(Place place, Sighting topic) {
        return new Entry(new Commit(place.group(), place.topic(), place.partition(), 0, "", ""), topic.time(), true);
    }

    private static Optional<TopicState.Offsets> offsets(Commit commit, Sighting topic) {
        List<TopicState.Offsets> all = topic.state().partitions();
        return commit.partition() < all.size() ? Optional.of(all.get(commit.partition())) : Optional.empty();
    }

    private void takeOthers(GroupPositions positions) {
        problems.addAll(positions.problems());
        warnings.addAll(positions.warnings());
        Set<String> archivers = positions.current().stream()
                .map(GroupPosition::commit)
                .filter(commit ->
                        commit.topic().equals(OFFSETS_TOPIC) && commit.group().startsWith(CONNECTOR_PREFIX))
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
        return Optional.ofNullable(snapshots.byTopic().get(commit.topic()))
                .flatMap(topic -> offsets(commit, topic))
                .filter(offsets -> commit.offset() <= offsets.lastStable()
                        && (offsets.recordsEnd() <= end || offsets.recordsEnd() <= offsets.start()))
                .isPresent();
    }
}
