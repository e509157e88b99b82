package io.backspool;

import io.backspool.internal.io.Disk;
import io.backspool.internal.query.ArchiveInternals;
import io.backspool.internal.query.RecordLookups;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.query.TimelineQuery;
import io.backspool.internal.query.TimestampHistogram;
import io.backspool.internal.segment.StaleHandleCloser;
import io.backspool.internal.tools.Verifier;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.NewerFormatException;
import io.backspool.model.PartitionSummary;
import io.backspool.model.Progress;
import io.backspool.model.Timeline;
import io.backspool.model.Verification;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;

/**
 * Reads one or more stores. It takes no lock and writes nothing, so it works on a read-only copy and beside a running
 * sink. Threads may share an archive, each with its own replays.
 *
 * <pre>{@code
 * try (Archive archive = Archive.open(Path.of("/var/lib/backspool"));
 *     Replay replay = archive.replay(Query.topics("orders").from(start).to(end))) {
 *   for (ArchivedRecord record : replay) {
 *     System.out.println(record.offset() + " " + record.timestamp());
 *   }
 * }
 * }</pre>
 */
public final class Archive implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Archive.class);

    static {
        ArchiveInternals.register(archive -> ((Archive) archive).stores, query -> ((Query) query).spec());
    }

    private final ReplayPlanner stores;
    private final RecordLookups lookups;
    private final StaleHandleCloser sweeper;

    Archive(ReplayPlanner stores) {
        this.stores = stores;
        lookups = new RecordLookups(stores);
        sweeper = new StaleHandleCloser(stores.cache());
    }

    /**
     * Opens a store, a broker's log directory, or the {@link Bucket#path} of a bucket. Warnings are logged through SLF4J,
     * or go to standard error if it has no binding that keeps them.
     *
     * @throws BadInputException if the directory is neither
     * @throws NewerFormatException if a later release wrote it
     */
    public static Archive open(Path store) throws IOException {
        return open(List.of(store), LOG instanceof NOPLogger ? System.err::println : LOG::warn);
    }

    /**
     * Opens several stores as one, such as those of a cluster's workers. What they hold of a partition is merged by
     * offset: equal records come once, and different ones both come, with a warning.
     *
     * @param warnings is told of what does not stop a read: a gap, a bad index, records that expired meanwhile.
     *     {@link Replay#warnings} has one replay's own, and {@link Replay#isExact} says whether any affects it.
     * @throws BadInputException if a directory is neither a store nor a broker's log directory
     * @throws NewerFormatException if a later release wrote one
     */
    public static Archive open(List<Path> stores, Consumer<String> warnings) throws IOException {
        if (stores.isEmpty()) {
            throw new BadInputException("Name at least one store.");
        }
        return new Archive(ReplayPlanner.open(Disk.local(), stores, warnings));
    }

    /**
     * What the archive holds now, sorted by topic, partition and generation. The reserved topic {@code
     * __backspool_snapshots} is left out; {@link Query#topics} can name it.
     */
    public List<PartitionSummary> partitions() throws IOException {
        return stores.summaries();
    }

    /**
     * Every generation of the partitions that a query selects, at its isolation level. No other partition is read.
     *
     * @throws BadInputException if the query names a topic or partition that the archive does not hold
     */
    public List<PartitionSummary> partitions(Query query) throws IOException {
        return stores.summaries(query.spec());
    }

    /**
     * Starts a replay. Unless it follows, it ends where the archive does at this moment; but see {@link
     * Query#lastPerKey}.
     *
     * @throws BadInputException if the query names a topic, partition or generation that the archive does not hold,
     *     asks for things that exclude each other, or has a cursor or a resume token that does not fit it
     */
    public Replay replay(Query query) throws IOException {
        return new Replay(stores, query.spec());
    }

    /**
     * The offset of the first record at or after a time, as Kafka's {@code offsetsForTimes} has it. This looks in the
     * newest generation; a query can name another.
     *
     * @throws BadInputException if the archive does not hold the partition
     */
    public OptionalLong offsetAt(String topic, int partition, Instant time) throws IOException {
        return lookups.offsetAt(topic, partition, time);
    }

    /**
     * The record at an offset of the newest generation, if there is one.
     *
     * @throws BadInputException if the archive does not hold the partition
     */
    public Optional<ArchivedRecord> recordAt(String topic, int partition, long offset) throws IOException {
        return lookups.recordAt(topic, partition, offset);
    }

    /**
     * Counts the records that a query selects, in buckets of the shortest round length that gives at most 48 intervals.
     * Where it can, it counts whole segments and zones without reading them, and so does not notice damage in them.
     *
     * @param offset buckets count from a Monday's midnight at this offset from UTC
     * @throws BadInputException if {@link #replay} would refuse the query, or it follows, resumes or is paced
     */
    public Timeline timeline(Query query, ZoneOffset offset) throws IOException {
        return new TimelineQuery(stores, query.spec(), warning -> {}).count(TimestampHistogram.fitting(offset));
    }

    /**
     * As {@link #timeline(Query, ZoneOffset)}, with buckets of a given length.
     *
     * @throws BadInputException also if the length is not whole milliseconds, or the records fill over 10,000 buckets
     */
    public Timeline timeline(Query query, ZoneOffset offset, Duration bucket) throws IOException {
        return new TimelineQuery(stores, query.spec(), warning -> {}).count(TimestampHistogram.of(offset, bucket));
    }

    /** Reads every batch, record, index and manifest, and reports what is wrong. {@link Repair} fixes it. */
    public Verification verify() throws IOException {
        return verify(Progress.NONE);
    }

    /** As {@link #verify()}, with progress in bytes. */
    public Verification verify(Progress progress) throws IOException {
        return Verifier.verify(stores.disk(), stores.stores(), stores.warnings(), progress);
    }

    /** Closes the archive's files. Replays that are still open fail when they next read. */
    @Override
    public void close() throws IOException {
        sweeper.close();
        stores.close();
    }
}
