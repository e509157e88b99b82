package io.backspool.restore;

import static io.backspool.text.internal.HumanFormat.number;

import io.backspool.Archive;
import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.ClusterConnection;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.internal.log.ArchivingHistory;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.model.BadInputException;
import io.backspool.model.DamageException;
import io.backspool.restore.RollbackRefusal.Reason;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Returns a compacted topic to its state at a time, by appending the earlier values and tombstones. Call {@link
 * #connect}, then {@link #plan}, then {@link RollbackPlan#execute}. It is for one thread. Close its plans before it.
 *
 * <p>The earlier state comes from the archive, and the present one from the topic. A rollback saves no progress, so it
 * is safe to repeat, or to run again after a failure.
 */
public final class Rollback implements AutoCloseable {
    private static final ClientSettings.Purpose PURPOSE = new ClientSettings.Purpose(
            "backspool-rollback", "A rollback needs Describe, DescribeConfigs, Read and Write on its topic.");

    /** For each of three: the keys in memory, their sort, and the records to send. */
    private static final long MEMORY_BYTES = ReplayPlanner.SORT_BYTES / 2;

    private final RollbackRequest request;
    private final ClusterConnection connection;
    private final TargetCluster cluster;

    private Rollback(RollbackRequest request, ClusterConnection connection, Consumer<String> warnings) {
        this.request = request;
        this.connection = connection;
        cluster = new TargetCluster(connection, warnings);
    }

    /**
     * Reaches the cluster, or fails within seconds.
     *
     * @param warnings is told of outages that the rollback goes on from
     */
    public static Rollback connect(RollbackRequest request, Consumer<String> warnings) throws IOException {
        ClientSettings settings =
                new ClientSettings(request.bootstrapServers, request.clientConfig, request.clientConfigName, PURPOSE);
        ProducerSettings.check(settings);
        return new Rollback(request, ClusterConnection.open(settings), warnings);
    }

    /** The cluster's ID, address and size, for people to read. */
    public String cluster() {
        return connection.description();
    }

    /**
     * Reads the topic and its archive once, and works out what to send. It changes nothing. Many keys take temporary
     * files under {@code java.io.tmpdir}.
     *
     * @param progress is run for each archived record
     * @throws RollbackRefusedException if the rollback would do harm, or might
     * @throws BadInputException if the archive does not hold the topic
     * @throws DamageException if a record cannot be read
     */
    public RollbackPlan plan(Archive archive, Runnable progress) throws IOException {
        // The archive's end is read first, so that it cannot lie past the topic's.
        RollbackArchive archived = new RollbackArchive(archive, request.topic, request.time);
        RollbackChanges changes = new RollbackChanges(request.undoLate, MEMORY_BYTES);
        RollbackPlan plan = null;
        try (RollbackTopic topic = RollbackTopic.find(connection, cluster, request.topic)) {
            archived.setAsideEndedGenerations(partition -> topic.end(partition) == 0);
            archived.checkIsOf(topic);
            checkCaughtUp(archived, topic);
            List<String> warnings = new ArrayList<>();
            List<RollbackRefusal> doubts = compare(archived, topic, changes, warnings, progress);
            checkSize(topic.target(), changes);
            if (!request.force) {
                RollbackRefusedException.throwIfAny(doubts);
            }
            plan = new RollbackPlan(
                    new RollbackProducer(connection, cluster, topic, request.clock), changes, doubts, warnings);
            return plan;
        } catch (KafkaException e) {
            throw RollbackProducer.cannotRead(connection, request.topic, e);
        } finally {
            if (plan == null) {
                changes.close();
            }
        }
    }

    private static void checkCaughtUp(RollbackArchive archived, RollbackTopic topic) throws IOException {
        List<RollbackRefusal> refusals = new ArrayList<>();
        for (TopicPartition id : topic.target().ids().toList()) {
            Optional<RollbackRecord> lacking = topic.firstFrom(id.partition(), archived.end(id.partition()));
            if (lacking.isPresent()) {
                checkFirstRecord(archived, topic, id);
                refusals.add(new RollbackRefusal(
                        Reason.ARCHIVE_BEHIND,
                        "The archive is behind " + id + ": it lacks the records from offset "
                                + number(lacking.get().offset()) + " to "
                                + number(topic.end(id.partition()) - 1) + "."));
            }
        }
        RollbackRefusedException.throwIfAny(refusals);
    }

    /** A recreated topic that has outgrown the old one would otherwise look as if waiting helped. */
    private static void checkFirstRecord(RollbackArchive archived, RollbackTopic topic, TopicPartition id)
            throws IOException {
        RollbackRecord first = topic.firstFrom(id.partition(), 0).orElse(null);
        if (first != null && !archived.history(id.partition()).transformed()) {
            archived.read(id.partition(), first.offset(), first.offset() + 1, record -> {
                if (!RollbackRecord.of(record).isArchivedCopyOf(first)) {
                    throw RollbackScan.otherTopic(id + " and the archive hold different records", first);
                }
            });
        }
    }

    /** Finds the changes, and returns the reasons to doubt them. */
    private List<RollbackRefusal> compare(
            RollbackArchive archived,
            RollbackTopic topic,
            RollbackChanges changes,
            List<String> warnings,
            Runnable progress)
            throws IOException {
        List<RollbackRefusal> doubts = new ArrayList<>(archived.doubts());
        List<TopicState.Offsets> soonAfter = archived.offsetsSoonAfter(topic.id(), warnings);
        boolean before = false;
        boolean after = false;
        boolean transformed = false;
        long agreeing = 0;
        long unarchived = 0;
        for (TopicPartition id : topic.target().ids().toList()) {
            int number = id.partition();
            ArchivingHistory history = archived.history(number);
            long cut = number < soonAfter.size() ? soonAfter.get(number).highWatermark() : Long.MAX_VALUE;
            try (RollbackScan scan =
                    new RollbackScan(id, topic.partition(id), archived.timeMillis(), cut, history, MEMORY_BYTES)) {
                archived.read(number, 0, topic.end(number), record -> {
                    scan.add(RollbackRecord.of(record));
                    progress.run();
                });
                scan.finish(changes);
                doubts.addAll(scan.doubts(archived.history(number), request.undoLate, warnings));
                before |= scan.hasRecordsBeforeTime();
                after |= scan.hasRecordsAfterTime();
                transformed |= history.transformed();
                agreeing += scan.agreeing();
                unarchived += scan.unarchived();
            }
        }
        if (agreeing == 0
                && unarchived > 0
                && !(archived.hasTopicId() && topic.id().isPresent())) {
            throw new RollbackRefusedException(
                    Reason.OTHER_TOPIC, request.topic + " and the archive have no record in common.");
        }
        if (transformed) {
            doubts.add(new RollbackRefusal(
                    Reason.TRANSFORMED,
                    "The archived records of " + request.topic + " went through transforms, so they may not be what"
                            + " the topic held."));
        }
        doubtOfTime(before).ifPresent(doubts::add);
        if (!after) {
            warnings.add("No record of " + request.topic + " is dated at or after that time. If the bad records have"
                    + " old timestamps, choose a time before those.");
        }
        return doubts;
    }

    private Optional<RollbackRefusal> doubtOfTime(boolean hasRecordsBefore) {
        if (request.time.isAfter(request.clock.instant())) {
            return Optional.of(new RollbackRefusal(
                    Reason.TIME_IN_FUTURE, request.time + " is in the future. Check the time and its zone."));
        }
        return hasRecordsBefore
                ? Optional.empty()
                : Optional.of(new RollbackRefusal(
                        Reason.TIME_BEFORE_FIRST_RECORD,
                        request.time + " is before the first archived record of " + request.topic
                                + ", so every key would be deleted."));
    }

    private void checkSize(TargetTopic target, RollbackChanges changes) {
        long limit = target.limit("max.message.bytes");
        if (changes.largestRecord() > limit && !connection.settings().compresses()) {
            throw new RollbackRefusedException(
                    Reason.RECORD_TOO_LARGE,
                    target.name() + " has max.message.bytes=" + limit + ", so it would reject a record of "
                            + HumanFormat.size(changes.largestRecord()) + ".");
        }
    }

    @Override
    public void close() {
        cluster.close();
    }
}
