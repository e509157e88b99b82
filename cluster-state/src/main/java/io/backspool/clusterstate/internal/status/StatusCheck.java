package io.backspool.clusterstate.internal.status;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.clusterstate.internal.Snapshot;
import io.backspool.clusterstate.internal.SnapshotHistory;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.clusterstate.internal.status.StatusFinding.Kind;
import io.backspool.model.BadInputException;
import io.backspool.model.DamageException;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Finds whether an archive is current and complete, by comparing it with its cluster. It writes nothing. */
public final class StatusCheck {
    /** For the {@link ClientSettings} of a check. */
    public static final ClientSettings.Purpose PURPOSE =
            new ClientSettings.Purpose("backspool-status", "A status check needs Describe and Read on its topics.");

    private static final Duration OLD_SNAPSHOT = Duration.ofHours(1);
    private static final int MAX_LISTED = 20;
    private static final Set<Kind> PURGED = Set.of(Kind.LOST, Kind.GAP, Kind.UNVERIFIED_JOIN);

    /** The repartition topics of Kafka Streams, with the two that each foreign-key join has. */
    private static final Pattern REPARTITION =
            Pattern.compile("(?i).+-(repartition|subscription-(registration|response)(-[0-9]+)?-topic)");

    private final StatusRequest request;
    private final InstantSource clock;
    private final Set<StatusFinding> reasons = new LinkedHashSet<>();
    private final Set<StatusFinding> warnings = new LinkedHashSet<>();
    private final List<Status.Partition> partitions = new ArrayList<>();
    private final List<Status.Upload> uploads = new ArrayList<>();
    private final Set<String> leftOut = new TreeSet<>();
    private final List<String> archiveWarnings = Collections.synchronizedList(new ArrayList<>());
    private Optional<String> clusterId = Optional.empty();
    private Optional<Snapshot> snapshot = Optional.empty();

    private StatusCheck(StatusRequest request, InstantSource clock) {
        this.request = request;
        this.clock = clock;
    }

    /**
     * Runs a check. A cluster that cannot be asked is one of the reasons.
     *
     * @throws BadInputException if a topic is named that neither the cluster nor the archive has
     */
    public static Status run(StatusRequest request, ClientSettings settings, InstantSource clock) throws IOException {
        return new StatusCheck(request, clock).run(settings);
    }

    private Status run(ClientSettings settings) throws IOException {
        try (Archive archive = Archive.open(request.stores(), archiveWarnings::add)) {
            readSnapshot(archive);
            List<PartitionSummary> archived = readSummaries(archive);
            new StoreCheck(this::reason, warnings::add).run(archived);
            uploads.addAll(new UploadCheck(request, clock.instant(), this::reason).run(archived));
            try (ClusterConnection connection = ClusterConnection.open(settings)) {
                clusterId = Optional.of(connection.id());
                compare(archive, archived, new SourceCluster(connection));
            } catch (InterruptedIOException e) {
                throw e;
            } catch (IOException e) {
                reasons.add(StatusFinding.of(Kind.UNREACHABLE, String.valueOf(e.getMessage())));
            }
        }
        checkSnapshot();
        return new Status(
                clock.instant(),
                clusterId,
                List.copyOf(partitions),
                List.copyOf(uploads),
                List.copyOf(leftOut),
                snapshot.map(this::lastComplete),
                List.copyOf(reasons),
                List.copyOf(warnings));
    }

    private void readSnapshot(Archive archive) throws IOException {
        try {
            snapshot = SnapshotHistory.of(archive).latest();
        } catch (DamageException e) {
            reason(StatusFinding.of(Kind.DAMAGE, "The last snapshot cannot be read. " + e.getMessage()));
        }
        archiveWarnings.forEach(warning -> warnings.add(StatusFinding.of(Kind.SNAPSHOT, warning)));
    }

    private List<PartitionSummary> readSummaries(Archive archive) throws IOException {
        String[] topics = archive.partitions().stream()
                .map(PartitionSummary::topic)
                .distinct()
                .filter(topic -> request.topics().expects(topic, true))
                .toArray(String[]::new);
        // A summary warns only of a manifest that cannot be trusted, and only those of these topics matter.
        archiveWarnings.clear();
        List<PartitionSummary> archived = topics.length == 0 ? List.of() : archive.partitions(Query.topics(topics));
        archiveWarnings.forEach(warning -> reason(StatusFinding.of(Kind.DAMAGE, warning)));
        return archived;
    }

    private void compare(Archive archive, List<PartitionSummary> archived, SourceCluster cluster) throws IOException {
        Set<String> held = archived.stream().map(PartitionSummary::topic).collect(Collectors.toSet());
        Set<String> expected = expectedTopics(cluster.topics(), held);
        List<TopicPartition> offline = new ArrayList<>();
        List<SourceCluster.Partition> online = cluster.partitions(expected, offline);
        offline.forEach(name -> reason(new StatusFinding(
                Kind.UNREACHABLE,
                Optional.of(name.topic()),
                OptionalInt.of(name.partition()),
                name + " has no leader, so it cannot be checked.")));

        Collection<PartitionCheck> checks = new ClusterComparison(
                        archive, cluster, request.maxLag(), clock, this::snapshotId)
                .run(online, archived);
        Map<String, List<PartitionCheck>> byTopic = checks.stream()
                .collect(
                        Collectors.groupingBy(check -> check.source.name().topic(), TreeMap::new, Collectors.toList()));
        byTopic.forEach((topic, own) -> reportTopic(topic, own, held.contains(topic)));
        for (PartitionCheck check : checks) {
            partitions.add(check.summary());
            check.reasons.forEach(this::reason);
            warnings.addAll(check.warnings);
        }
        Map<String, Long> counts = checks.stream()
                .collect(Collectors.groupingBy(check -> check.source.name().topic(), Collectors.counting()));
        offline.forEach(name -> counts.merge(name.topic(), 1L, Long::sum));
        reportSurplusPartitions(archived, counts);
    }

    private Set<String> expectedTopics(Set<String> live, Set<String> held) {
        StatusRequest.Topics topics = request.topics();
        for (String name : new TreeSet<>(topics.names())) {
            if (!live.contains(name) && !held.contains(name) && topics.expects(name, false)) {
                throw new BadInputException("Neither the cluster nor the archive has a topic '" + name + "'.");
            }
        }
        Pattern include = topics.include();
        if (include != null
                && live.stream().noneMatch(include.asMatchPredicate())
                && held.stream().noneMatch(include.asMatchPredicate())) {
            throw new BadInputException("No topic matches '" + include + "' with its whole name.");
        }
        Set<String> expected = new TreeSet<>();
        live.forEach(topic -> (topics.expects(topic, held.contains(topic)) ? expected : leftOut).add(topic));
        if (!topics.isDefault()) {
            leftOut.clear();
        }
        // One deleted topic is usual. If none is there, this is the wrong cluster or the wrong account.
        boolean noneIsThere = held.stream().noneMatch(live::contains);
        for (String topic : new TreeSet<>(held)) {
            if (!live.contains(topic)) {
                StatusFinding finding = StatusFinding.of(
                        Kind.NOT_IN_CLUSTER,
                        topic,
                        topic
                                + " is archived, but not in the cluster: it was deleted, or this account may not see it.");
                report(finding, noneIsThere || topics.names().contains(topic));
            }
        }
        return expected;
    }

    private void reportTopic(String topic, List<PartitionCheck> checks, boolean isHeld) {
        List<Integer> absent = checks.stream()
                .filter(check -> !check.isArchived() && check.lacksRecords())
                .map(check -> check.source.name().partition())
                .toList();
        if (!isHeld) {
            report(
                    StatusFinding.of(
                            Kind.NOT_ARCHIVED,
                            topic,
                            topic + " is not archived" + (absent.isEmpty() ? ", but has no records either." : ".")),
                    !absent.isEmpty());
        } else if (!absent.isEmpty()) {
            reason(StatusFinding.of(
                    Kind.NOT_ARCHIVED,
                    topic,
                    "These partitions of " + topic + " are not archived: "
                            + listed(absent.stream()
                                    .map(number -> topic + "-" + number)
                                    .toList()) + "."));
        }
        checks.stream()
                .filter(check -> check.isRecreated() && !check.awaitsFirstRecord(checks))
                .findFirst()
                .ifPresent(check -> reason(check.finding(
                        Kind.RECREATED,
                        "was recreated or truncated since it was archived, or this is another cluster: "
                                + check.mismatch() + ".")));
    }

    /** A topic never loses a partition, so the archive's others are of an earlier life. */
    private void reportSurplusPartitions(List<PartitionSummary> archived, Map<String, Long> counts) {
        archived.stream()
                .filter(copy -> copy.partition() >= counts.getOrDefault(copy.topic(), Long.MAX_VALUE))
                .forEach(copy -> warnings.add(StatusFinding.of(
                        Kind.RECREATED,
                        copy.topic(),
                        copy.topic() + " has fewer partitions than the archive, which also holds an earlier life of"
                                + " it.")));
    }

    private String snapshotId(String topic) {
        return snapshot.map(last -> last.topics().get(topic))
                .map(TopicState::id)
                .orElse("");
    }

    private void checkSnapshot() {
        boolean required = request.maxSnapshotAge().isPresent();
        if (snapshot.isEmpty()) {
            report(
                    StatusFinding.of(
                            Kind.SNAPSHOT,
                            "The archive has no snapshot, so a restore would lack the topics' settings and the groups'"
                                    + " positions. Set source.admin.bootstrap.servers on the connector, or run"
                                    + " `backspool snapshot`."),
                    required);
            return;
        }
        Snapshot last = snapshot.get();
        Duration age = Duration.between(lastComplete(last), clock.instant());
        if (age.compareTo(request.maxSnapshotAge().orElse(OLD_SNAPSHOT)) > 0) {
            report(
                    StatusFinding.of(Kind.SNAPSHOT, "The last snapshot is " + HumanFormat.duration(age) + " old."),
                    required);
        }
        if (clusterId.filter(id -> !id.equals(last.clusterId())).isPresent()) {
            report(
                    StatusFinding.of(
                            Kind.SNAPSHOT, "The last snapshot is of another cluster, " + last.clusterId() + "."),
                    required);
        }
        List<String> uncovered = archivedTopics()
                .filter(topic -> last.lastComplete(topic).isEmpty())
                .toList();
        if (!uncovered.isEmpty()) {
            report(
                    StatusFinding.of(
                            Kind.SNAPSHOT, "No snapshot has the settings and groups of " + listed(uncovered) + "."),
                    required);
        }
        last.problems().forEach(problem -> warnings.add(StatusFinding.of(Kind.SNAPSHOT, problem)));
    }

    /** A snapshot is as old as the archived topic that has gone longest without being read in full. */
    private Instant lastComplete(Snapshot last) {
        return archivedTopics()
                .flatMap(topic -> last.lastComplete(topic).stream())
                .min(Instant::compareTo)
                .orElse(last.time());
    }

    private Stream<String> archivedTopics() {
        return partitions.stream()
                .filter(partition -> partition.archiveEnd() > 0)
                .map(Status.Partition::topic)
                .distinct();
    }

    private static String listed(List<String> names) {
        return String.join(", ", names.subList(0, Math.min(names.size(), MAX_LISTED)))
                + (names.size() > MAX_LISTED ? " and " + (names.size() - MAX_LISTED) + " more" : "");
    }

    private void reason(StatusFinding finding) {
        report(finding, true);
    }

    private void report(StatusFinding finding, boolean isReason) {
        boolean ignored =
                finding.kind() != Kind.UNREACHABLE && request.ignored().contains(finding.kind());
        (isReason && !ignored && !isPurgedByStreams(finding) ? reasons : warnings).add(finding);
    }

    /** Kafka Streams deletes what it has processed of a repartition topic, often before the sink has accounted for it. */
    private static boolean isPurgedByStreams(StatusFinding finding) {
        return PURGED.contains(finding.kind())
                && REPARTITION.matcher(finding.topic().orElse("")).matches();
    }
}
