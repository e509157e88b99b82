package io.backspool.internal.writer;

import io.backspool.internal.batch.BadBatchException;
import io.backspool.internal.disk.AppendFiles;
import io.backspool.internal.segment.Indexing;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rebuilds the indexes of sealed segments where they are missing, damaged, or in a format that is not installed. */
public final class IndexMending {
    private static final Logger LOG = LoggerFactory.getLogger(IndexMending.class);

    /** Each commit writes the whole manifest, so one takes in many segments. */
    private static final int SEGMENTS_PER_COMMIT = 256;

    private final AppendFiles files;
    private final LogWriter log;
    private final IndexFormat format;
    private final List<Segment> old = new ArrayList<>();
    private final List<Segment> staged = new ArrayList<>();

    private IndexMending(Generations partition, LogWriter log) {
        this.log = log;
        files = partition.facilities().files();
        format = partition.settings().newIndexFormat();
    }

    /** Reads every index of a generation, and rebuilds those that are bad. Any thread may call this. */
    public static void mend(Generations partition, LogWriter log) throws IOException {
        new IndexMending(partition, log).run(true);
    }

    /** Rebuilds the indexes that are missing or have the wrong length, and reads none of the others. */
    static void restore(Generations partition, LogWriter log) throws IOException {
        new IndexMending(partition, log).run(false);
    }

    private void run(boolean checksums) throws IOException {
        LogDirectory directory = log.directory();
        try {
            for (Segment segment : log.contents().segments()) {
                if (log.isClosed()) {
                    return;
                }
                if (segment.sealed()
                        && log.isSettled(segment)
                        && !(checksums
                                ? Indexing.areSound(directory, segment)
                                : Indexing.areInPlace(directory, segment))) {
                    rebuild(segment);
                }
                if (staged.size() == SEGMENTS_PER_COMMIT) {
                    commit();
                }
            }
            commit();
        } finally {
            directory.discard(staged);
        }
    }

    private void rebuild(Segment segment) throws IOException {
        try {
            staged.add(Indexing.rebuild(files, log.directory(), segment, format));
            old.add(segment);
        } catch (BadBatchException e) {
            if (log.contents().segments().contains(segment)) {
                LOG.warn(
                        "{} is damaged ({}), so its indexes cannot be rebuilt",
                        log.directory().log(segment),
                        e.reason());
            }
        }
    }

    private void commit() throws IOException {
        // A commit that fails may have taken effect, so from here on these files are for recovery to judge.
        List<Segment> offered = List.copyOf(staged);
        staged.clear();
        if (!offered.isEmpty() && log.replace(old, offered, List.of())) {
            LOG.warn("Rebuilt the indexes of {} segments of {}", offered.size(), log.directory());
        } else {
            log.directory().discard(offered);
        }
        old.clear();
    }
}
