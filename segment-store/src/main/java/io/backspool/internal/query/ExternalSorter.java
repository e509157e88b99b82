package io.backspool.internal.query;

import io.backspool.internal.io.Closeables;
import io.backspool.internal.segment.MemoryBudget;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A priority queue of records that spills sorted runs to temporary files once it outgrows its share of the heap. */
public final class ExternalSorter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ExternalSorter.class);

    /** Runs of one level are merged into one, so that open files and their buffers grow with the input's logarithm. */
    private static final int MAX_FAN_IN = 128;

    private static final int MIN_FAN_IN = 8;

    private final MemoryBudget.Share share;
    private final Queue<BufferedRecord> memory = new PriorityQueue<>(Comparator.comparing(BufferedRecord::key));
    private final Queue<SortedRun> runs = newQueue();
    private final Set<SortedRun> open = new HashSet<>();
    private long heldBytes;

    /** An empty sorter that holds at most so many bytes in memory. */
    public ExternalSorter(long maxBytes) {
        share = MemoryBudget.SORTING.newShare(maxBytes);
    }

    private static Queue<SortedRun> newQueue() {
        return new PriorityQueue<>(Comparator.comparing(SortedRun::head));
    }

    /** Adds a record. */
    public void add(BufferedRecord held) throws IOException {
        memory.add(held);
        heldBytes += held.weight();
        if (!share.allows(heldBytes)) {
            spill();
        }
    }

    private void spill() throws IOException {
        // The buffers of a level's runs stay small beside the share.
        long fanIn = Math.max(MIN_FAN_IN, Math.min(MAX_FAN_IN, heldBytes / (4 * SortedRun.BLOCK_BYTES)));
        SortedRun run = newRun(0);
        while (!memory.isEmpty()) {
            run.add(memory.remove());
        }
        heldBytes = 0;
        share.shrinkTo(0);
        while (true) {
            run.rewind();
            runs.add(run);
            int level = run.level;
            Queue<SortedRun> peers = runs.stream()
                    .filter(other -> other.level == level)
                    .collect(Collectors.toCollection(ExternalSorter::newQueue));
            if (peers.size() < fanIn) {
                return;
            }
            runs.removeIf(other -> other.level == level);
            run = newRun(level + 1);
            while (!peers.isEmpty()) {
                run.add(takeFrom(peers));
            }
        }
    }

    private SortedRun newRun(int level) throws IOException {
        SortedRun run = new SortedRun(level);
        open.add(run);
        return run;
    }

    private BufferedRecord takeFrom(Queue<SortedRun> queue) throws IOException {
        SortedRun run = queue.remove();
        BufferedRecord held = run.take();
        if (run.isEmpty()) {
            open.remove(run);
            run.close();
        } else {
            queue.add(run);
        }
        return held;
    }

    /** Whether all records have been taken. */
    public boolean isEmpty() {
        return memory.isEmpty() && runs.isEmpty();
    }

    /** The key of the record that comes next. */
    public SortKey lowest() {
        return isLowestInMemory() ? memory.element().key() : runs.element().head();
    }

    /** Removes the record with the lowest key. */
    public BufferedRecord take() throws IOException {
        if (!isLowestInMemory()) {
            return takeFrom(runs);
        }
        heldBytes -= memory.element().weight();
        share.shrinkTo(heldBytes);
        return memory.remove();
    }

    private boolean isLowestInMemory() {
        return runs.isEmpty()
                || (!memory.isEmpty()
                        && memory.element().key().compareTo(runs.element().head()) <= 0);
    }

    @Override
    public void close() {
        memory.clear();
        share.close();
        runs.clear();
        try {
            Closeables.closeAll(open);
        } catch (IOException e) {
            LOG.warn("A temporary file did not close cleanly", e);
        }
        open.clear();
    }
}
