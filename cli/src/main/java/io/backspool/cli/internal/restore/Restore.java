package io.backspool.cli.internal.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cli.internal.time.TimePrinter;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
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
public final class Restore {
    private static final Set<String> KAFKAS_OWN =
            Set.of("__consumer_offsets", "__transaction_state", "__share_group_state");

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final TargetCluster cluster;
    private final RestoreOptions options;
    private final InstantSource clock;
    private final List<TopicTransfer> transfers = new ArrayList<>();
    private SourceCounts counts = new SourceCounts(List.of());
    private long firstTimestamp;
    private int damagedRanges;
    private boolean exact;

    /**
     * How a restore ended.
     *
     * @param restored how many records the cluster acknowledged
     * @param failure why the rest were not, if any were not
     * @param wayForward how to resume after that failure, or nothing if it cannot be done
     */
    public record Outcome(long restored, Optional<String> failure, String wayForward) {}

    /** A restore with nothing planned yet. */
    public Restore(TargetCluster cluster, RestoreOptions options, InstantSource clock) {
        this.cluster = cluster;
        this.options = options;
        this.clock = clock;
    }

    /**
     * Opens the replay to {@link #execute}. A live store grows, so this comes before the plan, which then checks all
     * that is sent.
     */
    public Replay open(Archive archive, Query query) throws IOException {
        counts = new SourceCounts(archive.partitions(query));
        return archive.replay(query);
    }

    /**
     * Reads the selection once, and holds it against the cluster. It changes nothing.
     *
     * @param progress is run for each record
     * @throws BadInputException with every reason to refuse
     */
    public void plan(Archive archive, Query query, boolean allGenerations, Runnable progress) throws IOException {
        AppendResumer append = new AppendResumer(options.resumeAt);
        SelectionScan census;
        Map<String, TargetTopic> targets;
        // The partitions are listed after the replay's end is fixed, so that it meets no others.
        try (Replay replay = archive.replay(query)) {
            census = new SelectionScan(options, archive, query);
            targets = targets(census.loads());
            LastTargetRecords last = new LastTargetRecords();
            if (options.resume) {
                last.read(cluster.settings(), targets.values());
            }
            census.take(replay, targets, last, append, record -> {
                counts.planned(record);
                progress.run();
            });
            damagedRanges = replay.damage().size();
            exact = replay.isExact();
        }
        firstTimestamp = census.firstTimestamp();
        List<String> refusals = new ArrayList<>();
        for (var entry : census.loads().entrySet()) {
            TopicStats load = entry.getValue();
            TargetValidator fitting = new TargetValidator(
                    cluster, options, load, ConfigConflict.Reach.of(load, options, firstTimestamp, clock.millis()));
            TopicTransfer transfer = fitting.transferTo(requireNonNull(targets.get(entry.getKey())));
            transfers.add(transfer);
            if (load.records > 0) {
                refusals.addAll(fitting.refusals(transfer.target(), allGenerations));
            }
        }
        if (append.isAsked() && refusals.isEmpty()) {
            refusals.addAll(read(reader -> append.resolve(reader, transfers)));
        }
        if (!refusals.isEmpty()) {
            throw new BadInputException(
                    String.join("\n", refusals) + "\nNothing was sent to the cluster " + cluster.description() + ".");
        }
    }

    private Map<String, TargetTopic> targets(Map<String, TopicStats> loads) throws IOException {
        loads.forEach((name, load) -> {
            if (KAFKAS_OWN.contains(name)) {
                throw new BadInputException("Only Kafka itself writes to " + name
                        + ". Choose another topic with --rename " + load.sources.firstKey() + "=NEW.");
            }
        });
        Map<String, TargetTopic> targets = cluster.existing(loads.keySet());
        if (options.resume) {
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

    /** Whether there is no record to send, and no empty topic to speak of. */
    public boolean isEmpty() {
        return transfers.isEmpty();
    }

    /** The cluster's ID, address and size. */
    public String cluster() {
        return cluster.description();
    }

    /** What would go where, line by line. */
    public List<String> describe(TimePrinter times) {
        return new PlanText(options, times).describe(transfers, firstTimestamp);
    }

    /** How many records are selected. */
    public long selected() {
        return transfers.stream().mapToLong(transfer -> transfer.load().records).sum();
    }

    /** How many of them an earlier run has restored. */
    public long done() {
        return transfers.stream().mapToLong(transfer -> transfer.done(options)).sum();
    }

    /** Whether the plan's replay is known to have had each selected record, once. */
    public boolean isExact() {
        return exact;
    }

    /** How many damaged ranges the plan has skipped. */
    public int damagedRanges() {
        return damagedRanges;
    }

    /**
     * Creates the missing topics, and sends a replay of the selection.
     *
     * @param progress is told how many records have been sent
     */
    public Outcome execute(Replay replay, LongConsumer progress) throws IOException {
        if (!options.append) {
            cluster.checkUnchanged(transfers.stream()
                    .filter(transfer -> transfer.load().records > 0)
                    .map(TopicTransfer::target)
                    .filter(TargetTopic::exists)
                    .toList());
        }
        // The producer is made first, so that settings which it refuses leave no topic behind.
        try (RestoreProducer sending =
                new RestoreProducer(cluster, options, new SendSchedule(options, clock), transfers, counts)) {
            List<NewTopic> missing = transfers.stream()
                    .map(TopicTransfer::creation)
                    .filter(Objects::nonNull)
                    .toList();
            cluster.create(missing);
            return sending.run(replay, progress);
        }
    }
}
