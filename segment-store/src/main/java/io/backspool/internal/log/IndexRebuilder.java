package io.backspool.internal.log;

import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexBuilder;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rebuilds the indexes of sealed segments where they are missing, damaged, or in a format that is not installed. */
public final class IndexRebuilder {
    private static final Logger LOG = LoggerFactory.getLogger(IndexRebuilder.class);

    private final AppendFiles files;
    private final LogWriter log;
    private final IndexFormat format;
    private final boolean checksums;
    private final Iterator<Segment> unchecked;
    private final SegmentReplacer pending;
    private int rebuilt;

    /**
     * A check of one generation's indexes, one segment at each {@link #next}. Any thread may run it.
     *
     * @param checksums whether it reads every index, or finds only those that are missing or have the wrong length
     */
    public IndexRebuilder(LockedPartition partition, LogWriter log, boolean checksums) {
        this.log = log;
        this.checksums = checksums;
        files = partition.resources().files();
        format = partition.settings().newIndexFormat();
        unchecked = log.state().segments().iterator();
        pending = new SegmentReplacer(log);
    }

    /** Checks all the segments that are left. */
    public void finish() throws IOException {
        boolean more = true;
        while (more) {
            more = next();
        }
    }

    /** Checks one segment, and returns whether there is more to do. Segments may expire between calls. */
    public boolean next() throws IOException {
        try {
            boolean more = unchecked.hasNext() && !log.isClosed();
            if (more) {
                check(unchecked.next());
            }
            if (!more || pending.isDue()) {
                commit();
            }
            return more;
        } catch (IOException | RuntimeException | Error e) {
            Closeables.closeAfter(e, pending);
            throw e;
        }
    }

    private void check(Segment segment) throws IOException {
        GenerationDirectory directory = log.directory();
        if (segment.sealed()
                && log.hasFinalNames(segment)
                && !(checksums
                        ? IndexBuilder.areValid(directory, segment)
                        : IndexBuilder.areComplete(directory, segment))
                && isListed(segment)) {
            rebuild(segment);
        }
    }

    private boolean isListed(Segment segment) {
        List<Segment> segments = log.state().segments();
        int index = Collections.binarySearch(segments, segment, Comparator.comparingLong(Segment::baseOffset));
        return index >= 0 && segments.get(index).equals(segment);
    }

    private void rebuild(Segment segment) throws IOException {
        try {
            pending.addIndexes(segment, IndexBuilder.rebuild(files, log.directory(), segment, format));
            rebuilt++;
        } catch (CorruptBatchException e) {
            if (isListed(segment)) {
                LOG.warn(
                        "{} is damaged ({}), so its indexes cannot be rebuilt",
                        log.directory().log(segment),
                        e.reason());
            }
        }
    }

    private void commit() throws IOException {
        if (rebuilt > 0) {
            pending.discardStale();
            if (pending.commit()) {
                LOG.warn("Rebuilt the indexes of {} segments of {}", rebuilt, log.directory());
            }
            rebuilt = 0;
        }
    }
}
