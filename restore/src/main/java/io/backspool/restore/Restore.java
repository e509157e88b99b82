package io.backspool.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.internal.log.RemoteShare;
import io.backspool.internal.query.ArchiveInternals;
import io.backspool.internal.query.QuerySpec;
import io.backspool.model.BadInputException;
import io.backspool.restore.RestoreRequest.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * A connection to the Kafka cluster that archived records are restored to. Call {@link #connect}, then {@link #plan},
 * then {@link RestorePlan#execute}. It is for one thread. Close its plans before it.
 *
 * <p>The target is the only record of a restore's progress, so there is no state to go stale: a restore that resumes
 * counts what the target holds, and checks the last of it against the archive.
 */
public final class Restore implements AutoCloseable {
    private static final Set<String> KAFKAS_OWN =
            Set.of("__consumer_offsets", "__transaction_state", "__share_group_state");

    private final RestoreRequest request;
    private final TargetCluster cluster;

    private Restore(RestoreRequest request, TargetCluster cluster) {
        this.request = request;
        this.cluster = cluster;
    }

    /**
     * Reaches the cluster, or fails within seconds.
     *
     * @param warnings is told of outages that the restore goes on from
     */
    public static Restore connect(RestoreRequest request, Consumer<String> warnings) throws IOException {
        if (!request.resumeAt.isEmpty() && !request.mode.appends()) {
            throw new BadInputException("resumeAt finishes an append, and the mode is " + request.mode + ".");
        }
        if (request.groupsAt != null && request.groups == null) {
            throw new BadInputException("groupsAt is the time of the groups' positions, and no groups are named.");
        }
        return new Restore(request, TargetCluster.connect(request, warnings));
    }

    /** The cluster's ID, address and size, for people to read. */
    public String cluster() {
        return cluster.description();
    }

    /**
     * Reads the selection once, and checks it against the cluster. It changes nothing.
     *
     * @param progress is run for each record
     * @throws RestoreRefusedException if the restore would do harm, or fail
     * @throws BadInputException if the query follows
     */
    public RestorePlan plan(Archive archive, Query query, Runnable progress) throws IOException {
        if (query.follows()) {
            throw new BadInputException("A restore cannot follow: it checks the whole selection before it sends any.");
        }
        RecoverySteps.checkRequest(request, query);
        refuseRemoteOnly(archive, query);
        RecordedCluster recorded = new RecordedCluster(archive, query, request);
        return plan(archive, query.orEmpty(recorded.topics().keySet()), recorded, progress);
    }

    /** Records that are sent first cannot be put behind earlier ones later, so these are refused as damage is. */
    private static void refuseRemoteOnly(Archive archive, Query query) throws IOException {
        QuerySpec spec = ArchiveInternals.spec(query);
        List<RestoreRefusal> refusals = archive.partitions().stream()
                .filter(copy -> query.selects(copy.topic(), copy.partition())
                        && query.generation().orElse(copy.generation()) == copy.generation()
                        && !RemoteShare.of(copy).lacking(spec.bounds()).isEmpty())
                .<RestoreRefusal>map(copy -> new RestoreRefusal.RemoteOnly(
                        copy.topic(), copy.partition(), RemoteShare.of(copy).url()))
                .distinct()
                .toList();
        if (!refusals.isEmpty() && !spec.skipsDamaged) {
            throw new RestoreRefusedException(refusals);
        }
    }

    private RestorePlan plan(Archive archive, Query query, RecordedCluster recorded, Runnable progress)
            throws IOException {
        SourceCounts counts = new SourceCounts(archive.partitions(query));
        RecoverySteps recovery = new RecoverySteps(cluster, request, query, recorded);
        // A live store grows, so the replay to send is opened before that of the plan, which then checks all of it.
        Replay toSend = archive.replay(query);
        try (Replay replay = archive.replay(query)) {
            // The partitions are listed after the replay's end is fixed, so that it meets no others.
            SelectionScan scan = new SelectionScan(request, archive, query, recorded.topics());
            recovery.checkTargets(scan.byTarget());
            Map<String, TargetTopic> targets = targets(scan.byTarget());
            Map<String, TargetTopic> bySource = new HashMap<>();
            scan.byTarget()
                    .forEach(
                            (name, stats) -> bySource.put(stats.sources.firstKey(), requireNonNull(targets.get(name))));
            OffsetTranslator translator = recovery.translator(bySource, null);
            AppendResumer append = new AppendResumer(request.resumeAt);
            scan.take(replay, targets, lastRecords(targets), append, record -> {
                counts.planned(record);
                translator.see(record.topic(), record.partition(), record.offset());
                progress.run();
            });
            List<TopicPlan> topics = check(scan, targets, append);
            recovery.planGroups(translator, scan.byTarget());
            return new RestorePlan(
                    cluster,
                    request,
                    topics,
                    recovery,
                    new RestorePlan.FirstPass(counts, scan.firstTimestamp(), replay),
                    toSend);
        } catch (IOException | RuntimeException e) {
            toSend.close();
            throw e;
        }
    }

    private Map<String, TargetTopic> targets(Map<String, TopicStats> byTarget) throws IOException {
        byTarget.forEach((name, stats) -> {
            if (KAFKAS_OWN.contains(name)) {
                throw new RestoreRefusedException(
                        List.of(new RestoreRefusal.InternalTopic(name, stats.sources.firstKey())));
            }
        });
        Map<String, TargetTopic> targets = cluster.existing(byTarget.keySet());
        if (request.mode == Mode.RESUME) {
            // The last records of the earlier run do not count until the followers have copied them.
            List<TopicPartition> partitions =
                    targets.values().stream().flatMap(TargetTopic::ids).toList();
            cluster.read(reader -> reader.replicatedEnds(partitions));
            targets.putAll(cluster.existing(byTarget.keySet()));
        }
        byTarget.forEach((name, stats) ->
                targets.putIfAbsent(name, TargetTopic.missing(name, stats.archivedPartitions, Map.of())));
        return targets;
    }

    private Map<TopicPartition, SentRecordHash> lastRecords(Map<String, TargetTopic> targets) throws IOException {
        return request.mode == Mode.RESUME ? cluster.read(reader -> reader.lastRecords(targets.values())) : Map.of();
    }

    private List<TopicPlan> check(SelectionScan scan, Map<String, TargetTopic> targets, AppendResumer append)
            throws IOException {
        List<TopicPlan> topics = new ArrayList<>();
        List<RestoreRefusal> refusals = new ArrayList<>();
        for (var entry : scan.byTarget().entrySet()) {
            TopicStats stats = entry.getValue();
            TargetValidator validator = new TargetValidator(
                    cluster, request, stats, ConfigConflict.Reach.of(stats, request, scan.firstTimestamp()));
            TopicPlan plan = validator.plan(requireNonNull(targets.get(entry.getKey())));
            topics.add(plan);
            // Offsets would also be translated into a topic that gets no records, so it must hold no others.
            if (stats.records > 0 || (request.translatesOffsets() && plan.target.held() > 0)) {
                refusals.addAll(validator.refusals(plan.target));
            }
        }
        if (append.isAsked() && refusals.isEmpty()) {
            refusals.addAll(cluster.read(reader -> append.resolve(reader, topics)));
        }
        if (!refusals.isEmpty()) {
            throw new RestoreRefusedException(refusals);
        }
        return topics;
    }

    @Override
    public void close() {
        cluster.close();
    }
}
