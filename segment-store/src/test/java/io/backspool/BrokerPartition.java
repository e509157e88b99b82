package io.backspool;

import io.backspool.internal.segment.SegmentFileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.apache.kafka.storage.internals.log.LogSegment;

/** Writes the partition {@code t-0} of a log directory with the classes that a broker uses. */
final class BrokerPartition implements AutoCloseable {
    private static final LogConfig CONFIG =
            new LogConfig(Map.of("segment.index.bytes", 4096, "index.interval.bytes", 512));

    private final Path logDir;
    private LogSegment active;
    private long nextOffset;

    BrokerPartition(Path logDir) throws IOException {
        this.logDir = logDir;
        Files.createDirectories(logDir.resolve("t-0"));
        Files.writeString(logDir.resolve("meta.properties"), "version=1\n");
        active = open();
    }

    static Path file(Path logDir, long baseOffset, String suffix) {
        return logDir.resolve("t-0").resolve(SegmentFileNames.of(baseOffset, suffix));
    }

    static void checkpoint(Path logDir, String name, long offset) throws IOException {
        Files.writeString(logDir.resolve(name + "-offset-checkpoint"), "0\n1\nt 0 " + offset + "\n");
    }

    long nextOffset() {
        return nextOffset;
    }

    /** Appends one batch, and returns its position. */
    int plain(long... timestamps) throws IOException {
        return append(MemoryRecords.withRecords(nextOffset, Compression.NONE, records(timestamps)), timestamps.length);
    }

    int transactional(long producer, long... timestamps) throws IOException {
        return append(
                MemoryRecords.withTransactionalRecords(
                        nextOffset, Compression.NONE, producer, (short) 0, 0, 0, records(timestamps)),
                timestamps.length);
    }

    int end(long producer, boolean commits) throws IOException {
        var marker = new EndTransactionMarker(commits ? ControlRecordType.COMMIT : ControlRecordType.ABORT, 0);
        return append(MemoryRecords.withEndTransactionMarker(nextOffset, 1, 0, producer, (short) 1, marker), 1);
    }

    /** Leaves offsets out, as compaction does. */
    void skip(int offsets) {
        nextOffset += offsets;
    }

    void roll() throws IOException {
        if (active.size() > 0) {
            active.onBecomeInactiveSegment();
            active.close();
            active = open();
        }
    }

    private LogSegment open() throws IOException {
        return LogSegment.open(logDir.resolve("t-0").toFile(), nextOffset, CONFIG, Time.SYSTEM, 0, false);
    }

    private static SimpleRecord[] records(long[] timestamps) {
        return LongStream.of(timestamps)
                .mapToObj(time -> new SimpleRecord(time, new byte[100]))
                .toArray(SimpleRecord[]::new);
    }

    private int append(MemoryRecords batch, int count) throws IOException {
        int position = active.size();
        nextOffset += count;
        active.append(nextOffset - 1, batch);
        return position;
    }

    @Override
    public void close() throws IOException {
        long end = active.readNextOffset();
        active.close();
        checkpoint(logDir, "recovery-point", end);
    }
}
