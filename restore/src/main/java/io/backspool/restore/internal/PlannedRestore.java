package io.backspool.restore.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.restore.Refusal;
import io.backspool.restore.Refusal.Kind;
import io.backspool.restore.RestorePlan;
import io.backspool.restore.RestoreRefusedException;
import io.backspool.restore.RestoreRequest;
import io.backspool.restore.RestoreRequest.Mode;
import io.backspool.restore.TopicPlan;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * A restore that has been planned and found safe. The target is the only record of its progress, so there is no state
 * to go stale: a restore that resumes counts what the target holds, and checks the last of it against the archive.
 */
final class PlannedRestore implements RestorePlan {
    private static final Set<String> KAFKAS_OWN =
            Set.of("__consumer_offsets", "__transaction_state", "__share_group_state");

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final TargetCluster cluster;
    private final RestoreRequest options;
    private final Replay toSend;
    private final List<TopicTransfer> transfers = new ArrayList<>();
    private final SourceCounts counts;
    private long firstTimestamp;
    private int damagedRanges;
    private boolean exact;
    private boolean executed;

    /**
     * Opens the replay to send. A live store grows, so this comes before the plan, which then checks all that is sent.
     */
    PlannedRestore(TargetCluster cluster, RestoreRequest options, Archive archive, Query query) throws IOException {
        this.cluster = cluster;
        this.options = options;
        counts = new SourceCounts(archive.partitions(query));
        toSend = archive.replay(query);
    }

    void plan(Archive archive, Query query, Runnable progress) throws IOException {
        AppendResumer append = new AppendResumer(options.resumeAt());
        SelectionScan scan;
        Map<String, TargetTopic> targets;
        // The partitions are listed after the replay's end is fixed, so that it meets no others.
        try (Replay replay = archive.replay(query)) {
            scan = new SelectionScan(options, archive, query);
            targets = targets(scan.loads());
            LastTargetRecords last = new LastTargetRecords();
            if (options.mode() == Mode.RESUME) {
                last.read(cluster.settings(), targets.values());
            }
            scan.take(replay, targets, last, append, record -> {
                counts.planned(record);
                progress.run();
            });
            damagedRanges = replay.damage().size();
            exact = replay.isExact();
        }
        firstTimestamp = scan.firstTimestamp();
        List<Refusal> refusals = new ArrayList<>();
        for (var entry : scan.loads().entrySet()) {
            TopicStats load = entry.getValue();
            TargetValidator validator = new TargetValidator(
                    cluster,
                    options,
                    load,
                    ConfigConflict.Reach.of(
                            load, options, firstTimestamp, options.clock().millis()));
            TopicTransfer transfer = validator.transferTo(requireNonNull(targets.get(entry.getKey())));
            transfers.add(transfer);
            if (load.records > 0) {
                refusals.addAll(validator.refusals(transfer.target()));
            }
        }
        if (append.isAsked() && refusals.isEmpty()) {
            refusals.addAll(read(reader -> append.resolve(reader, transfers)));
        }
        if (!refusals.isEmpty()) {
            throw new RestoreRefusedException(refusals);
        }
    }

    private Map<String, TargetTopic> targets(Map<String, TopicStats> loads) throws IOException {
        loads.forEach((name, load) -> {
            if (KAFKAS_OWN.contains(name)) {
                throw new RestoreRefusedException(
                        List.of(new Refusal(Kind.INTERNAL_TOPIC, name, Map.of("source", load.sources.firstKey()))));
            }
        });
        Map<String, TargetTopic> targets = cluster.existing(loads.keySet());
        if (options.mode() == Mode.RESUME) {
            // The last records of the earlier run do not count until the followers have copied them.
            List<TopicPartition> partitions = targets.values().stream()
                    .flatMap(target -> IntStream.range(0, target.partitions())
                            .mapToObj(number -> new TopicPartition(target.name(), number)))
                    .toList();
            read(reader -> reader.settledEnds(partitions));
            targets.putAll(cluster.existing(loads.keySet()));
        }
        loads.forEach((name, load) ->
                targets.putIfAbsent(name, TargetTopic.missing(name, load.archivedPartitions, Map.of())));
        return targets;
    }

    private <T> T read(Function<TargetReader, T> question) throws IOException {
        try (TargetReader reader = new TargetReader(cluster, PATIENCE)) {
            return question.apply(reader);
        } catch (KafkaException e) {
            throw new IOException("Cannot read the topics' last records: "
                    + cluster.settings().explain(e));
        }
    }

    @Override
    public List<TopicPlan> topics() {
        return List.copyOf(transfers);
    }

    @Override
    public Optional<Duration> duration() {
        long latest = transfers.stream()
                .mapToLong(transfer -> transfer.load().latest)
                .max()
                .orElse(0);
        return options.speed() == null
                ? Optional.empty()
                : Optional.of(Duration.ofMillis(SendSchedule.scaled(options, latest - firstTimestamp)));
    }

    @Override
    public boolean isExact() {
        return exact;
    }

    @Override
    public int damagedRanges() {
        return damagedRanges;
    }

    @Override
    public Outcome execute(LongConsumer progress) throws IOException {
        if (executed) {
            throw new IllegalStateException("A plan is executed only once. Make another.");
        }
        executed = true;
        if (!options.mode().appends()) {
            cluster.checkUnchanged(transfers.stream()
                    .filter(transfer -> transfer.load().records > 0)
                    .map(TopicTransfer::target)
                    .filter(TargetTopic::exists)
                    .toList());
        }
        // The producer is made first, so that settings which it refuses leave no topic behind.
        try (RestoreProducer sending =
                new RestoreProducer(cluster, options, new SendSchedule(options, options.clock()), transfers, counts)) {
            List<NewTopic> missing = transfers.stream()
                    .map(TopicTransfer::creation)
                    .filter(Objects::nonNull)
                    .toList();
            cluster.create(missing);
            Outcome outcome = sending.run(toSend, progress);
            damagedRanges = toSend.damage().size();
            exact &= toSend.isExact();
            return outcome;
        }
    }

    @Override
    public void close() throws IOException {
        toSend.close();
    }
}
