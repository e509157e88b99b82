package io.backspool.cli.internal.restore;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.cli.internal.time.TimePrinter;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * A restore that has been planned and found safe. The target is the only record of its progress, so there is no state
 * to go stale: a restore that resumes counts what the target holds, and checks the last of it against the archive.
 */
public final class Restore {
    private static final Set<String> KAFKAS_OWN =
            Set.of("__consumer_offsets", "__transaction_state", "__share_group_state");

    private final Cluster cluster;
    private final RestoreOptions options;
    private final InstantSource clock;
    private final List<Transfer> transfers = new ArrayList<>();
    private long firstTimestamp;
    private int damagedRanges;

    /**
     * How a restore ended.
     *
     * @param restored how many records the cluster acknowledged
     * @param failure why the rest were not, if any were not
     */
    public record Outcome(long restored, Optional<String> failure) {}

    /** A restore with nothing planned yet. */
    public Restore(Cluster cluster, RestoreOptions options, InstantSource clock) {
        this.cluster = cluster;
        this.options = options;
        this.clock = clock;
    }

    /**
     * Reads the selection once, and holds it against the cluster. It changes nothing.
     *
     * @param progress is run for each record
     * @throws BadInputException with every reason to refuse
     */
    public void plan(Archive archive, Query query, boolean allGenerations, Runnable progress) throws IOException {
        Census census;
        Map<String, Target> targets;
        // The partitions are listed after the replay's end is fixed, so that it meets no others.
        try (Replay replay = archive.replay(query)) {
            census = new Census(options, archive, query);
            targets = targets(census.loads());
            LastRecords last = new LastRecords();
            if (options.resume) {
                last.read(cluster.settings(), targets.values());
            }
            census.take(replay, targets, last, progress);
            damagedRanges = replay.damage().size();
        }
        firstTimestamp = census.firstTimestamp();
        List<String> refusals = new ArrayList<>();
        for (var entry : census.loads().entrySet()) {
            Load load = entry.getValue();
            Fitting fitting =
                    new Fitting(cluster, options, load, Misfit.Reach.of(load, options, firstTimestamp, clock.millis()));
            Transfer transfer = fitting.transferTo(requireNonNull(targets.get(entry.getKey())));
            transfers.add(transfer);
            refusals.addAll(fitting.refusals(transfer.target(), allGenerations));
        }
        if (!refusals.isEmpty()) {
            throw new BadInputException(
                    String.join("\n", refusals) + "\nNothing was sent to the cluster " + cluster.description() + ".");
        }
    }

    private Map<String, Target> targets(Map<String, Load> loads) throws IOException {
        loads.forEach((name, load) -> {
            if (KAFKAS_OWN.contains(name)) {
                throw new BadInputException("Only Kafka itself writes to " + name
                        + ". Choose another topic with --rename " + load.sources.firstKey() + "=NEW.");
            }
        });
        Map<String, Target> targets = cluster.existing(loads.keySet());
        loads.forEach(
                (name, load) -> targets.putIfAbsent(name, Target.missing(name, load.archivedPartitions, Map.of())));
        return targets;
    }

    /** The cluster's ID, address and size. */
    public String cluster() {
        return cluster.description();
    }

    /** What would go where, line by line. */
    public List<String> describe(TimePrinter times) {
        return new Plan(options, times).describe(transfers, firstTimestamp);
    }

    /** How many records are selected. */
    public long selected() {
        return transfers.stream().mapToLong(transfer -> transfer.load().records).sum();
    }

    /** How many of them an earlier run has restored. */
    public long done() {
        return transfers.stream().mapToLong(transfer -> transfer.done(options)).sum();
    }

    /** How many damaged ranges the plan has skipped. */
    public int damagedRanges() {
        return damagedRanges;
    }

    /** What to do after a failure. */
    public String wayForward() {
        return options.append
                ? "Running it again would add those again."
                : "Once the cause is mended, run it again with --resume.";
    }

    /**
     * Creates the missing topics, and sends a replay of the selection.
     *
     * @param progress is told how many records have been sent
     */
    public Outcome execute(Replay replay, LongConsumer progress) throws IOException {
        if (!options.append) {
            cluster.checkUnchanged(transfers.stream()
                    .map(Transfer::target)
                    .filter(Target::exists)
                    .toList());
        }
        // The producer is made first, so that settings which it refuses leave no topic behind.
        try (Sending sending = new Sending(cluster.settings(), options, new Schedule(options, clock), transfers)) {
            List<NewTopic> missing = transfers.stream()
                    .map(Transfer::creation)
                    .filter(Objects::nonNull)
                    .toList();
            cluster.create(missing);
            return sending.run(replay, progress);
        }
    }
}
