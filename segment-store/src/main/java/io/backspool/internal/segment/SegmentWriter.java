package io.backspool.internal.segment;

import io.backspool.internal.config.ProviderException;
import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.record.SpanAccumulator;
import io.backspool.spi.IndexFormat;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Span;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Appends batches to one segment's log and indexes, for a partition's writer and for the cleaner. */
public final class SegmentWriter extends SpanAccumulator implements SegmentInfo, Closeable {
    private final GenerationDirectory directory;
    private final Segment start;
    private final AppendFiles.Tail log;
    private final IndexWriter indexes;
    private long lastAppendMillis;
    private long lastBatchPosition;

    private SegmentWriter(GenerationDirectory directory, Segment start, AppendFiles.Tail log, IndexWriter indexes) {
        super(start.span());
        this.directory = directory;
        this.start = start;
        this.log = log;
        this.indexes = indexes;
        lastAppendMillis = start.lastAppendMillis();
    }

    /** Creates the files of an empty segment: all of them, or none. */
    public static SegmentWriter create(
            AppendFiles files, GenerationDirectory directory, Segment empty, IndexFormat format) throws IOException {
        return create(files, directory, empty, format, suffix -> directory.file(empty.baseOffset(), suffix));
    }

    /** Creates the files of an empty segment under their staged names. */
    public static SegmentWriter stage(
            AppendFiles files, GenerationDirectory directory, Segment empty, IndexFormat format) throws IOException {
        return create(files, directory, empty, format, suffix -> directory.staged(empty, suffix));
    }

    private static SegmentWriter create(
            AppendFiles files,
            GenerationDirectory directory,
            Segment empty,
            IndexFormat format,
            Function<String, Path> names)
            throws IOException {
        List<IoRunnable> undo = new ArrayList<>();
        IndexWriter.Opener create = (suffix, contents) -> {
            Path path = names.apply(suffix);
            AppendFiles.Tail file = files.create(path);
            undo.add(file::close);
            undo.add(() -> files.disk().delete(path));
            return file;
        };
        try {
            // The log goes last, because it is what readers look for. Recovery deletes indexes that have no log.
            IndexWriter indexes = IndexWriter.open(
                    format, VerifiedIndexes.empty(empty.baseOffset(), IndexWriter.suffixes(format)), create);
            return new SegmentWriter(
                    directory, empty, create.open(SegmentFileNames.LOG, ByteBuffer.allocate(0)), indexes);
        } catch (IOException | RuntimeException e) {
            undo.forEach(step -> Closeables.closeAfter(e, step::run));
            throw e;
        }
    }

    /** Continues a segment whose files are durable, and end where the manifest says. It reads the unindexed tail. */
    public static SegmentWriter resume(
            AppendFiles files, GenerationDirectory directory, Segment segment, IndexFormat format)
            throws IOException, CorruptBatchException, CorruptIndexException {
        IndexWriter indexes = IndexWriter.open(
                format,
                VerifiedIndexes.open(directory, segment),
                (suffix, contents) -> files.resume(directory.file(segment.baseOffset(), suffix), contents.remaining()));
        try {
            indexes.catchUp(directory, segment);
        } catch (IOException | CorruptBatchException | RuntimeException e) {
            Closeables.closeAfter(e, indexes);
            throw e;
        }
        return new SegmentWriter(directory, segment, files.resume(directory.log(segment), segment.logBytes()), indexes);
    }

    /** Whether the format allows this batch next: it continues the offsets, and every position and delta fits. */
    public boolean canTake(Span batch, int indexLimitBytes) {
        return batch.baseOffset() == lastOffset() + 1
                && batch.lastOffset() - baseOffset() <= Integer.MAX_VALUE
                && sizeBytes() + batch.sizeBytes() <= Integer.MAX_VALUE
                && !indexes.isFull(indexLimitBytes);
    }

    /** Counts and indexes a batch. Its bytes follow through {@link #write}, together with those of others. */
    public void index(BatchStats batch, long nowMillis) throws IOException {
        lastBatchPosition = sizeBytes();
        indexes.append(batch.at(lastBatchPosition));
        add(batch);
        lastAppendMillis = nowMillis;
    }

    /** Writes the batches that have been indexed since the last write. */
    public void write(ByteBuffer batches) throws IOException {
        log.append(batches);
    }

    /** Reads back the last record that this writer has written. */
    public RecordFingerprint lastRecord() throws IOException {
        try (DiskFile file = directory.openLog(start);
                RecordDecoder records = new RecordDecoder()) {
            BatchReader.of(file::fill, lastBatchPosition, sizeBytes(), BatchReader.UNKNOWN)
                    .next(records, new BatchStats());
            return RecordFingerprint.of(records);
        } catch (CorruptBatchException e) {
            throw new IOException(directory.log(start) + " does not hold what was just written: " + e.reason(), e);
        }
    }

    /** Writes the buffered index entries, and describes the segment as readers may now see it. */
    public Segment flush() throws IOException {
        return start.grownTo(RangeStats.of(this), lastAppendMillis).with(indexes.flush());
    }

    /** A description that names the segment's files. It writes nothing, so it serves after a failure. */
    public Segment files() {
        return start.with(indexes.flushed());
    }

    /** Finishes the indexes, and describes the segment for the last time. */
    public Segment seal() throws IOException {
        indexes.seal();
        return flush().asSealed();
    }

    /** Makes all that was written durable, apart from the files' names. */
    public void sync() throws IOException {
        log.sync();
        indexes.sync();
    }

    /** Syncs what the log holds so far. Any thread may call this beside the appends. */
    public void syncLog() throws IOException {
        log.sync();
    }

    /** Why the index provider has stopped, if it has. */
    public @Nullable ProviderException failure() {
        return indexes.failure();
    }

    @Override
    public String topic() {
        return directory.topic();
    }

    @Override
    public int partition() {
        return directory.partition();
    }

    @Override
    public long firstAppendMillis() {
        return start.firstAppendMillis();
    }

    @Override
    public long lastAppendMillis() {
        return lastAppendMillis;
    }

    @Override
    public void close() throws IOException {
        Closeables.closeAll(List.of(log, indexes));
    }
}
