package io.backspool.internal.fetch;

import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.SendableFile;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.segment.BatchReader;
import io.backspool.internal.segment.IndexFile;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentScan;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.internal.segment.StaleSegmentException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Batches that lie one after another in a log, are selected whole, and have just been checked, so that the kernel can
 * send them from the file. It is only a shortcut: it ends before any trouble, which a fetch then meets and reports.
 */
public final class CheckedRun implements Closeable {
    /** Some of a run's batches, and the offset after them. */
    public record Slice(SendableFile file, long position, int bytes, long nextOffset) {}

    private final SendableFile file;
    private final Segment segment;

    /** The base offset and the position of each batch, and of the one after the last. */
    private final long[] offsets;

    private final long[] positions;

    private CheckedRun(SendableFile file, Segment segment, long[] offsets, long[] positions) {
        this.file = file;
        this.segment = segment;
        this.offsets = offsets;
        this.positions = positions;
    }

    /** Checks about so many bytes of a segment, if a batch starts just where the bounds do. */
    static Optional<CheckedRun> check(
            FetchResources resources, LogReader log, Segment segment, ReadBounds wanted, int bytes) throws IOException {
        LongStream.Builder offsets = LongStream.builder().add(wanted.fromOffset());
        LongStream.Builder positions = LongStream.builder();
        SendableFile file;
        try {
            file = log.openToSend(segment);
        } catch (NoSuchFileException | StaleSegmentException e) {
            return Optional.empty();
        }
        try (ReadContext context = resources.newContext(CheckedRun::refuseLargeBatch);
                SegmentScan scan = new SegmentScan(context, new OpenLog(log, file), wanted)) {
            scan.open(segment, wanted.fromOffset());
            long next = wanted.fromOffset();
            for (long start = -1, end = -1; end - start < bytes && nextWhole(scan, next, wanted); ) {
                BatchReader batch = scan.batch();
                if (start < 0) {
                    start = batch.position();
                    positions.add(start);
                }
                next = batch.nextBase();
                end = batch.nextPosition();
                offsets.add(next);
                positions.add(end);
            }
            if (next > wanted.fromOffset()) {
                scan.rememberPosition();
                return Optional.of(new CheckedRun(
                        file,
                        segment,
                        offsets.build().toArray(),
                        positions.build().toArray()));
            }
        } catch (IOException | RuntimeException | Error e) {
            Closeables.closeAfter(e, file);
            throw e;
        }
        file.close();
        return Optional.empty();
    }

    /** A batch of over a MiB would be read to the heap. */
    private static ByteBuffer refuseLargeBatch(ByteBuffer header, int at) throws MergedBatches.NoRoomException {
        throw new MergedBatches.NoRoomException(0);
    }

    /** Moves to the batch that starts at an offset, and says whether there is one that is valid and selected whole. */
    private static boolean nextWhole(SegmentScan scan, long offset, ReadBounds wanted) throws IOException {
        BatchReader batch = scan.batch();
        long expected = batch.nextPosition();
        try {
            do {
                if (!scan.next()) {
                    return false;
                }
            } while (batch.nextBase() <= offset);
        } catch (CorruptBatchException | MergedBatches.NoRoomException | StaleSegmentException e) {
            return false;
        }
        return batch.baseOffset() == offset
                && (offset == wanted.fromOffset() || batch.position() == expected)
                && batch.nextBase() <= wanted.toOffset()
                && scan.isWithinTime();
    }

    Segment segment() {
        return segment;
    }

    /** The base offset of its first batch. */
    public long firstOffset() {
        return offsets[0];
    }

    /** The offset after its last batch. */
    public long nextOffset() {
        return offsets[offsets.length - 1];
    }

    /** The size of the batches that start at or after an offset. */
    public long bytesFrom(long offset) {
        int found = Arrays.binarySearch(offsets, offset);
        int first = Math.min(found < 0 ? -found - 1 : found, positions.length - 1);
        return positions[positions.length - 1] - positions[first];
    }

    /** As many batches as fit a limit, if one that does starts at this very offset. */
    public Optional<Slice> slice(long offset, int limit) {
        int first = Arrays.binarySearch(offsets, offset);
        if (first < 0) {
            return Optional.empty();
        }
        int found = Arrays.binarySearch(positions, positions[first] + limit);
        int end = found < 0 ? -found - 2 : found;
        return end > first
                ? Optional.of(
                        new Slice(file, positions[first], (int) (positions[end] - positions[first]), offsets[end]))
                : Optional.empty();
    }

    /** Closes the file, from which no slice may be sent afterwards. */
    @Override
    public void close() throws IOException {
        file.close();
    }

    /** Has a scan read the very file that will be sent, which a handle that was opened earlier may not be. */
    private record OpenLog(LogReader log, SendableFile file) implements SegmentSource {
        @Override
        public LogLocation location() {
            return log.location();
        }

        @Override
        public void readLog(Segment segment, ByteBuffer target, long position) throws IOException {
            file.fill(target, position);
        }

        @Override
        public IndexFile openIndex(Segment segment, String suffix) throws IOException {
            return log.openIndex(segment, suffix);
        }

        @Override
        public boolean lists(Segment segment) throws IOException {
            return log.lists(segment);
        }
    }
}
