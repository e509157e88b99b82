package io.backspool.internal.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.segment.BatchReader;
import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexFile;
import io.backspool.internal.segment.IndexMetadata;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.internal.segment.SegmentSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The segment files and checkpointed offsets of one partition in a {@link BrokerDirectory}.
 *
 * @param logs by base offset. If the first is missing, an empty one stands in for it, so that a scan meets the gap.
 * @param missingLogs the base offsets of logs that should be there, such as those whose indexes are
 * @param snapshots the offsets of the producer snapshots, ascending
 * @param swaps the files of a compaction that did not finish
 * @param earliestOffset where the partition starts for a consumer, if that is known; with tiered storage, below the
 *     logs
 */
record BrokerLog(
        GenerationDirectory directory,
        SegmentCache cache,
        List<Segment> logs,
        NavigableSet<Long> missingLogs,
        List<Long> snapshots,
        List<SegmentFileNames.Parsed> swaps,
        OptionalLong earliestOffset,
        Checkpoints checkpoints)
        implements SegmentSource {
    private static final String SWAP = ".swap";
    private static final int MAX_EPOCH_FILE_BYTES = 16 << 20;
    private static final Pattern FIRST_EPOCH = Pattern.compile("0\\R\\d+\\R\\d+ (\\d{1,18})\\R");
    private static final int MAX_METADATA_FILE_BYTES = 1 << 10;
    private static final Pattern TOPIC_ID = Pattern.compile("(?m)^topic_id: (?!A{22})([\\w-]{22})$");

    /**
     * What the broker's checkpoint files say of a partition. An offset that they do not give is empty, or 0.
     *
     * @param logStart records below it are deleted, even if a log still holds them
     * @param recoveryPoint all below it was fsynced
     * @param highWatermark all below it was committed
     * @param cleanedOffset below it, compaction explains a gap
     */
    record Checkpoints(OptionalLong logStart, long recoveryPoint, long highWatermark, long cleanedOffset) {}

    static BrokerLog list(GenerationDirectory directory, SegmentCache cache, Checkpoints checkpoints)
            throws IOException {
        NavigableSet<Long> missing = new TreeSet<>();
        List<Segment> logs = new ArrayList<>();
        List<Long> snapshots = new ArrayList<>();
        Map<Long, SegmentFileNames.Parsed> swaps = new TreeMap<>();
        for (String name : new TreeSet<>(directory.disk().list(directory.path()))) {
            boolean swap = name.endsWith(SWAP);
            SegmentFileNames.Parsed file = SegmentFileNames.parse(
                            swap ? name.substring(0, name.length() - SWAP.length()) : name)
                    .orElse(null);
            if (file == null) {
                continue;
            }
            if (swap) {
                swaps.merge(file.baseOffset(), file, (first, later) -> later.isLog() ? later : first);
            } else if (file.isLog()) {
                logs.add(segment(
                        file.baseOffset(),
                        directory.disk().size(directory.path().resolve(name))));
            } else if (file.suffix().equals(ProducerSnapshot.SUFFIX)) {
                snapshots.add(file.baseOffset());
            } else if (BrokerIndexes.SUFFIXES.contains(file.suffix())) {
                missing.add(file.baseOffset());
            }
        }
        logs.forEach(log -> missing.remove(log.baseOffset()));
        // A broker checkpoints the start of a tiered partition, but of another only if it lies inside a log.
        OptionalLong earliest =
                checkpoints.logStart().isPresent() ? checkpoints.logStart() : firstEpochOffset(directory);
        long start = earliest.orElse(0);
        if (logs.isEmpty() && missing.isEmpty() && checkpoints.recoveryPoint() > start) {
            missing.add(start);
        }
        if (!missing.isEmpty()
                && (logs.isEmpty() || missing.first() < logs.get(0).baseOffset())) {
            logs.add(0, segment(missing.first(), 0));
        }
        return new BrokerLog(
                directory, cache, logs, missing, snapshots, List.copyOf(swaps.values()), earliest, checkpoints);
    }

    @Override
    public Optional<String> topicId() throws IOException {
        Path file = directory.path().resolve("partition.metadata");
        Matcher id =
                TOPIC_ID.matcher(new String(SmallFiles.read(directory.disk(), file, MAX_METADATA_FILE_BYTES), UTF_8));
        return id.find() ? Optional.of(id.group(1)) : Optional.empty();
    }

    /** Its bounds are unknown. Its length serves as its ID, because that tells it from a successor. */
    private static Segment segment(long baseOffset, long length) {
        RangeStats span = RangeStats.empty(baseOffset).reaching(baseOffset - 1, length);
        return new Segment(length, span, 0, 0, true, IndexMetadata.NONE);
    }

    /** This log, with its files kept open in another cache. */
    BrokerLog using(SegmentCache other) {
        return new BrokerLog(directory, other, logs, missingLogs, snapshots, swaps, earliestOffset, checkpoints);
    }

    @Override
    public LogLocation location() {
        return directory;
    }

    @Override
    public void readLog(Segment segment, ByteBuffer target, long position) throws IOException {
        cache.readLog(this, segment, () -> directory.disk().openToRead(directory.log(segment)), target, position);
    }

    /** An index is read and not mapped, because a broker shrinks it. */
    @Override
    public IndexFile openIndex(Segment segment, String suffix) throws IOException {
        return new UnmappedIndex(directory.disk().openToRead(directory.file(segment.baseOffset(), suffix)));
    }

    private record UnmappedIndex(DiskFile file) implements IndexFile {
        @Override
        public long length() throws IOException {
            return file.size();
        }

        @Override
        public ByteBuffer read(long position, int bytes) throws IOException {
            ByteBuffer buffer = ByteBuffer.allocate(bytes);
            file.fill(buffer, position);
            return buffer.flip();
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }

    @Override
    public boolean lists(Segment segment) throws IOException {
        return directory.disk().size(directory.log(segment)) == segment.logBytes();
    }

    /** No record below this offset is shown. */
    long startOffset() {
        return Math.max(
                checkpoints.logStart().orElse(0),
                logs.isEmpty() ? 0 : logs.get(0).baseOffset());
    }

    /** How many logs there really are. */
    int segments() {
        return (int) logs.stream()
                .filter(log -> !missingLogs.contains(log.baseOffset()))
                .count();
    }

    /** Whether a log that starts at or after {@code first}, and before {@code end}, is known to be missing. */
    boolean lacksLogIn(long first, long end) {
        Long base = missingLogs.ceiling(first);
        return base != null && base < end;
    }

    /** The offset that the partition is known to reach, given the one after its last batch. */
    long leastEnd(long found) {
        if (!lacksLogIn(found, Long.MAX_VALUE)) {
            return checkpoints.recoveryPoint();
        }
        return Math.max(missingLogs.last() + 1, Math.max(checkpoints.recoveryPoint(), checkpoints.highWatermark()));
    }

    /**
     * Whether one of the logs lacks offsets within itself, as only compaction leaves them. A follower copies such logs
     * from its leader, and has no checkpoint to explain them until its own cleaner has run.
     */
    boolean hasHoles(ReadContext context, int index) throws IOException {
        Segment log = logs.get(index);
        BatchReader batches = BatchReader.ofBrokerLog(context, this, log);
        long next = log.baseOffset();
        try {
            while (batches.readAt(batches.nextPosition())) {
                next += BatchHeader.recordCount(batches.buffer(), batches.at());
                if (batches.nextBase() > next) {
                    return true;
                }
            }
            return false;
        } catch (CorruptBatchException e) {
            return false;
        }
    }

    /** The log that holds an offset: the first, if none does. */
    int indexOf(long offset) {
        int index = logs.size() - 1;
        while (index > 0 && logs.get(index).baseOffset() > offset) {
            index--;
        }
        return Math.max(0, index);
    }

    /** Reports each unfinished compaction. The segments that it replaces may be gone, so it counts as damage. */
    void reportSwaps(ReadContext context, long endOffset) {
        for (SegmentFileNames.Parsed swap : swaps) {
            context.report(
                    new DamagedRange(
                            directory.path().resolve(swap.name() + SWAP),
                            0,
                            "the broker stopped in the middle of a compaction, so records may be missing",
                            swap.baseOffset(),
                            Math.max(swap.baseOffset(), endOffset - 1)),
                    "Start a broker on the directory, which finishes the compaction, or replay with --skip-damaged.");
        }
    }

    /** The length of the logs and their indexes. */
    long bytes() throws IOException {
        long bytes = 0;
        for (Segment log : logs) {
            bytes += log.logBytes();
            for (String suffix : BrokerIndexes.SUFFIXES) {
                bytes += Math.max(0, directory.disk().size(directory.file(log.baseOffset(), suffix)));
            }
        }
        return bytes;
    }

    /**
     * The first offset in {@code leader-epoch-checkpoint}, if the file is there and lists one. A broker moves that
     * entry along with the log's start, also where that lies in tiered storage.
     *
     * <pre>
     * file := "0" LF count LF (epoch SP firstOffset LF)*
     * </pre>
     */
    private static OptionalLong firstEpochOffset(GenerationDirectory directory) throws IOException {
        Path file = directory.path().resolve("leader-epoch-checkpoint");
        byte[] bytes = SmallFiles.read(directory.disk(), file, MAX_EPOCH_FILE_BYTES);
        Matcher first = FIRST_EPOCH.matcher(new String(bytes, UTF_8));
        return first.lookingAt() ? OptionalLong.of(Long.parseLong(first.group(1))) : OptionalLong.empty();
    }
}
