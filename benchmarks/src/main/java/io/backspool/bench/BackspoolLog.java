package io.backspool.bench;

import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.PartitionAppender;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Backspool, through its public API, with its defaults apart from the codec and the segment size. */
final class BackspoolLog implements Contestant {
    private static final String TOPIC = "t";

    private final ArchiveWriter writer;
    private final PartitionAppender appender;
    private final Archive archive;

    BackspoolLog(Path directory, String codec) throws IOException {
        writer = ArchiveWriter.open(
                directory, Map.of("compression.type", codec, "segment.bytes", "" + Workload.SEGMENT_BYTES));
        appender = writer.partition(TOPIC, 0);
        archive = Archive.open(directory);
    }

    @Override
    public long append(Workload workload) throws IOException {
        for (int i = 0; i < workload.records(); i++) {
            appender.append(i, workload.time(i), TimestampType.CREATE, workload.key(), workload.value(i), List.of());
        }
        writer.flush();
        return appender.nextOffset();
    }

    @Override
    public void sync() throws IOException {
        writer.sync();
    }

    @Override
    public long bytes() throws IOException {
        return archive.partitions().get(0).bytes();
    }

    @Override
    public long seek(long time) throws IOException {
        return archive.offsetAt(TOPIC, 0, Instant.ofEpochMilli(time)).orElseThrow();
    }

    @Override
    public long read(long from, long to) throws IOException {
        long[] digest = {0};
        try (Replay replay = replay(from, to)) {
            replay.scan(record -> digest[0] += Workload.digestOf(
                    record.offset(), requireNonNull(record.value()).length()));
        }
        return digest[0];
    }

    @Override
    public void show(long from, long to, Audit audit) throws IOException {
        try (Replay replay = replay(from, to)) {
            replay.scan(record -> audit.accept(
                    record.offset(),
                    record.timestamp(),
                    ByteBuffer.wrap(requireNonNull(record.key()).toArray()),
                    ByteBuffer.wrap(requireNonNull(record.value()).toArray())));
        }
    }

    private Replay replay(long from, long to) throws IOException {
        return archive.replay(
                Query.topics(TOPIC).from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to)));
    }

    @Override
    public void close() throws IOException {
        try (writer) {
            archive.close();
        }
    }
}
