package io.backspool.clusterstate.internal;

import io.backspool.Archive;
import io.backspool.clusterstate.internal.history.PollCursor;
import io.backspool.clusterstate.internal.history.WriterState;
import io.backspool.internal.ingest.IngestStore;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.snapshots.SnapshotLogReader;
import io.backspool.model.BackspoolException;
import io.backspool.model.BadInputException;
import io.backspool.model.LockedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Polls a cluster and writes the answer to a store, for the connector and the {@code snapshot} command. It connects and
 * takes the lock when it first needs to, and any call may be repeated after a failure. One thread uses it at a time;
 * interrupt that thread to end a call early.
 */
public final class SnapshotRecorder implements Closeable {
    private final Path store;
    private final SnapshotWriter.Identity identity;
    private final ClientSettings settings;
    private final InstantSource clock;
    private final Consumer<String> warnings;
    private final Set<String> leftOut = new HashSet<>();

    /** The groups that any writer of the store knew, until a poll has asked for them. */
    private final Set<String> inheritedGroups = new HashSet<>();

    /** How far each writer's partition had been written when it was last read. */
    private final Map<Path, Long> learnedUpTo = new HashMap<>();

    private final Set<String> knownClusters = new TreeSet<>();
    private @Nullable SnapshotWriter writer;
    private @Nullable ClusterConnection cluster;
    private @Nullable SnapshotPoller poller;

    /**
     * A recorder that has touched neither the store nor the cluster yet.
     *
     * @param warnings is told of damage in the history, of a new cluster, and of a clock that has gone back
     */
    public SnapshotRecorder(
            Path store,
            SnapshotWriter.Identity identity,
            ClientSettings settings,
            InstantSource clock,
            Consumer<String> warnings) {
        this.store = store;
        this.identity = identity;
        this.settings = settings;
        this.clock = clock;
        this.warnings = warnings;
        leftOut.addAll(identity.connectorGroups());
    }

    /** Refuses, with a {@link BadInputException}, a name that no archived topic can have. */
    public static void checkTopic(String topic) {
        IngestStore.Config.checkTopic(topic);
    }

    /** Leaves out these groups too, without telling the store's other writers to. */
    public void leaveOut(Collection<String> groups) {
        leftOut.addAll(groups);
    }

    /** The cluster's topics that a pattern accepts now. This takes no lock, and writes nothing. */
    public Set<String> listTopics(Predicate<String> pattern) throws IOException {
        try {
            Set<String> topics = new TreeSet<>(poller().listTopics());
            topics.removeIf(pattern.negate().or(SnapshotHistory.TOPIC::equals));
            return topics;
        } catch (IOException | RuntimeException e) {
            disconnect();
            throw e;
        }
    }

    /**
     * Polls once, and writes the answer durably, even if it is partial.
     *
     * @param pattern if given, the cluster's topics that it accepts are polled too
     * @throws LockedException if a recorder of the same name is the store's writer; the cluster is not asked then
     * @throws IOException if the cluster does not answer, or the disk fails
     */
    public Poll record(Collection<String> topics, @Nullable Predicate<String> pattern) throws IOException {
        SnapshotWriter history = writer();
        learnFromOtherWriters();
        Set<String> names = new TreeSet<>(topics);
        if (pattern != null) {
            names.addAll(listTopics(pattern));
            // A listing hides a denied topic as it does a deleted one. Asking for it tells them apart.
            history.state().topicNames().stream().filter(pattern).forEach(names::add);
        }
        Set<String> groups = new HashSet<>(inheritedGroups);
        groups.addAll(history.state().groupNames());
        Poll poll;
        try {
            poll = poller().poll(names, leftOut, groups);
        } catch (IOException | RuntimeException e) {
            // A client may never recover from a cluster that was replaced under it.
            disconnect();
            throw e;
        }
        inheritedGroups.removeAll(poll.groups().read());
        warnOfChanges(history.state(), poll.snapshot());
        try {
            history.write(poll);
        } catch (IOException | RuntimeException e) {
            writer = null;
            Closeables.closeAfter(e, history);
            throw e;
        }
        return poll;
    }

    private void warnOfChanges(WriterState before, Snapshot snapshot) {
        if (snapshot.time().toEpochMilli() < before.time()) {
            warnings.accept("The clock has gone back: the last snapshot is dated " + Instant.ofEpochMilli(before.time())
                    + ", and this one " + snapshot.time() + ".");
        }
        if (!knownClusters.isEmpty() && !knownClusters.contains(snapshot.clusterId())) {
            warnings.accept("This is the cluster " + snapshot.clusterId() + ", but the earlier snapshots in " + store
                    + " are of " + String.join(" and ", knownClusters) + ". They are kept: `backspool groups --at`"
                    + " shows them.");
        }
        knownClusters.add(snapshot.clusterId());
    }

    private SnapshotWriter writer() throws IOException {
        if (writer == null) {
            writer = SnapshotWriter.open(Disk.local(), store, identity, warnings);
        }
        return writer;
    }

    /**
     * A group that another writer has found, and that this one cannot list, would pass for deleted unless it were asked
     * for by name. Other connectors write all the time, so theirs are read only once.
     */
    private void learnFromOtherWriters() throws IOException {
        try (Archive archive = Archive.open(List.of(store), warnings)) {
            for (SnapshotLogReader log : SnapshotLogReader.allOf(archive)) {
                if (learnedUpTo.getOrDefault(log.directory(), -1L) < log.endOffset()) {
                    learnedUpTo.put(log.directory(), log.endOffset());
                    learnFrom(log);
                }
            }
        }
    }

    private void learnFrom(SnapshotLogReader log) throws IOException {
        try {
            PollCursor last = new PollCursor(log, Long.MAX_VALUE);
            if (last.hasPoll()) {
                WriterState other = last.state();
                leftOut.addAll(other.connectorGroups());
                inheritedGroups.addAll(other.groupNames());
                knownClusters.addAll(other.clusterIds());
                if (!other.connectorGroups().isEmpty()) {
                    learnedUpTo.put(log.directory(), Long.MAX_VALUE);
                }
            }
        } catch (BackspoolException e) {
            // Damage must not stop new snapshots.
            warnings.accept("Cannot read the earlier snapshots: " + e.getMessage());
        }
    }

    /**
     * Becomes the store's writer of this name, without asking the cluster.
     *
     * @throws LockedException if another recorder is
     */
    public void lock() throws IOException {
        writer();
    }

    /** The connection that the next poll uses. */
    public ClusterConnection connection() throws IOException {
        poller();
        return Objects.requireNonNull(cluster);
    }

    private SnapshotPoller poller() throws IOException {
        if (poller == null) {
            cluster = ClusterConnection.open(settings);
            poller = new SnapshotPoller(cluster, clock);
        }
        return poller;
    }

    /** Lets go of the cluster until the next call, and keeps the lock. */
    public void disconnect() {
        SnapshotPoller oldPoller = poller;
        ClusterConnection oldCluster = cluster;
        poller = null;
        cluster = null;
        try (oldCluster) {
            if (oldPoller != null) {
                oldPoller.close();
            }
        }
    }

    /** Lets go of the cluster and of the lock. */
    @Override
    public void close() throws IOException {
        SnapshotWriter history = writer;
        writer = null;
        try (history) {
            disconnect();
        }
    }
}
