package io.backspool.internal.cleaner;

import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.SegmentReplacer;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies what a filter keeps of some sealed segments into new ones, and commits them a few at a time, so that little
 * extra space is needed and a crash loses little work. A segment that would stay as it is, and has no small neighbour
 * to merge with, is only read.
 */
final class SegmentRewriter {
    private static final long NONE = Long.MAX_VALUE;

    private final LockedPartition partition;
    private final LogWriter log;
    private final CleanerRecordScan scan;
    private final LogSnapshot snapshot;
    private final RetentionPolicy.RecordFilter keep;
    private final long segmentBytes;

    /** The inputs that the staged output stands for. They are neighbours. */
    private final List<Segment> consumed = new ArrayList<>();

    private long dropped;

    SegmentRewriter(
            LockedPartition partition,
            LogWriter log,
            CleanerRecordScan scan,
            LogSnapshot snapshot,
            RetentionPolicy.RecordFilter keep) {
        this.partition = partition;
        this.log = log;
        this.scan = scan;
        this.snapshot = snapshot;
        this.keep = keep;
        segmentBytes = partition.settings().segmentBytes();
    }

    static IOException concurrentChange(GenerationDirectory directory) {
        return new IOException("The segments of " + directory + " changed while they were being cleaned.");
    }

    /** Rewrites the segments, which are in order, and returns how many records went. */
    long run(List<Segment> inputs) throws IOException {
        try (SegmentReplacer pending = new SegmentReplacer(log);
                StagedSegmentWriter output = new StagedSegmentWriter(partition, log.directory())) {
            for (int i = 0; i < inputs.size(); i++) {
                Segment input = inputs.get(i);
                Segment next = i + 1 < inputs.size() && follows(inputs.get(i + 1), input) ? inputs.get(i + 1) : null;
                long firstDropped = firstDropped(input);
                if (firstDropped == NONE && !fits(output.lastSegmentBytes(), input)) {
                    finishRun(output, pending);
                }
                if (firstDropped != NONE || !consumed.isEmpty() || (next != null && isSmallPair(input, next))) {
                    copy(input, firstDropped, output);
                }
                if (next == null || output.bytes() > segmentBytes / 2) {
                    finishRun(output, pending);
                }
            }
            commit(pending);
        }
        return dropped;
    }

    private boolean follows(Segment next, Segment segment) {
        return snapshot.indexOf(next.baseOffset()) == snapshot.indexOf(segment.baseOffset()) + 1;
    }

    private boolean fits(long bytes, Segment next) {
        return bytes + next.logBytes() <= segmentBytes;
    }

    private boolean isSmallPair(Segment segment, Segment next) {
        return segment.logBytes() <= segmentBytes / 2
                && fits(segment.logBytes(), next)
                && next.lastOffset() - segment.baseOffset() <= Integer.MAX_VALUE;
    }

    private long firstDropped(Segment input) throws IOException {
        long[] first = {NONE};
        scan.read(snapshot, input.baseOffset(), input.lastOffset() + 1, record -> {
            first[0] = keep.test(record) ? NONE : record.offset();
            return first[0] == NONE;
        });
        return first[0];
    }

    /** The filter has already been asked about the records up to the first that it dropped. */
    private void copy(Segment input, long firstDropped, StagedSegmentWriter output) throws IOException {
        output.takeFrom(input);
        long[] read = {0};
        scan.read(snapshot, input.baseOffset(), input.lastOffset() + 1, record -> {
            read[0]++;
            if (record.offset() < firstDropped || (record.offset() > firstDropped && keep.test(record))) {
                output.append(record);
            } else {
                dropped++;
            }
            return true;
        });
        if (read[0] != input.span().recordCount()) {
            throw concurrentChange(log.directory());
        }
        output.flush();
        consumed.add(input);
    }

    private void finishRun(StagedSegmentWriter output, SegmentReplacer pending) throws IOException {
        if (consumed.isEmpty()) {
            return;
        }
        long bytes = output.bytes();
        pending.add(consumed, output.finish(), bytes);
        consumed.clear();
        if (pending.isDue()) {
            commit(pending);
        }
    }

    private void commit(SegmentReplacer pending) throws IOException {
        if (!pending.commit()) {
            throw concurrentChange(log.directory());
        }
        scan.release();
    }
}
