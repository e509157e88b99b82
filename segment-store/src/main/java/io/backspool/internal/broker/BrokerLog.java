package io.backspool.internal.broker;

import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.FileNames;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The files of one partition of a broker, and what the broker's checkpoints say of it.
 *
 * @param logs by base offset
 * @param snapshots the offsets of the producer snapshots, ascending
 * @param swaps the files of a compaction that did not finish
 * @param startOffset records below it are deleted, even if a log still holds them
 * @param recoveryPoint all below it was fsynced
 * @param cleanedOffset below it, compaction explains a gap
 */
record BrokerLog(
        LogDirectory directory,
        List<LogFile> logs,
        List<Long> snapshots,
        List<FileNames.Parsed> swaps,
        long startOffset,
        long recoveryPoint,
        long cleanedOffset) {
    private static final String SWAP = ".swap";

    /** A segment's log, and its length when it was listed. */
    record LogFile(long baseOffset, long length) {}

    static BrokerLog list(LogDirectory directory, long startOffset, long recoveryPoint, long cleanedOffset)
            throws IOException {
        List<LogFile> logs = new ArrayList<>();
        List<Long> snapshots = new ArrayList<>();
        Map<Long, FileNames.Parsed> swaps = new TreeMap<>();
        for (String name : new TreeSet<>(directory.disk().list(directory.path()))) {
            boolean swap = name.endsWith(SWAP);
            FileNames.Parsed file = FileNames.parse(swap ? name.substring(0, name.length() - SWAP.length()) : name)
                    .orElse(null);
            if (file == null) {
                continue;
            }
            if (swap) {
                swaps.merge(file.baseOffset(), file, (first, later) -> later.isLog() ? later : first);
            } else if (file.isLog()) {
                logs.add(new LogFile(
                        file.baseOffset(),
                        directory.disk().size(directory.path().resolve(name))));
            } else if (file.suffix().equals(ProducerSnapshot.SUFFIX)) {
                snapshots.add(file.baseOffset());
            }
        }
        long start = Math.max(startOffset, logs.isEmpty() ? 0 : logs.get(0).baseOffset());
        return new BrokerLog(
                directory, logs, snapshots, List.copyOf(swaps.values()), start, recoveryPoint, cleanedOffset);
    }

    /** The log that holds an offset: the first, if none does. */
    int indexOf(long offset) {
        int index = logs.size() - 1;
        while (index > 0 && logs.get(index).baseOffset() > offset) {
            index--;
        }
        return Math.max(0, index);
    }

    Path path(LogFile log) {
        return directory.file(log.baseOffset(), FileNames.LOG);
    }

    /** Reports each unfinished compaction. The segments that it replaces may be gone, so it counts as damage. */
    void reportSwaps(Reading reading, long endOffset) {
        for (FileNames.Parsed swap : swaps) {
            reading.report(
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
        for (LogFile log : logs) {
            bytes += log.length();
            for (String suffix : BrokerIndexes.SUFFIXES) {
                bytes += Math.max(0, directory.disk().size(directory.file(log.baseOffset(), suffix)));
            }
        }
        return bytes;
    }
}
