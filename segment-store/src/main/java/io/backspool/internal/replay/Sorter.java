package io.backspool.internal.replay;

import io.backspool.internal.disk.Closeables;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A priority queue of records that spills sorted runs to temporary files once it holds more than its budget. */
final class Sorter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sorter.class);

    /** This many runs of one level are merged into one, so that open files grow with the input's logarithm. */
    private static final int FAN_IN = 128;

    private final long budgetBytes;
    private final Queue<Held> memory = new PriorityQueue<>(Comparator.comparing(Held::key));
    private final Queue<Run> runs = newQueue();
    private final Set<Run> open = new HashSet<>();
    private long heldBytes;

    Sorter(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    private static Queue<Run> newQueue() {
        return new PriorityQueue<>(Comparator.comparing(Run::head));
    }

    void add(Held held) throws IOException {
        memory.add(held);
        heldBytes += held.weight();
        if (heldBytes > budgetBytes) {
            spill();
        }
    }

    private void spill() throws IOException {
        Run run = newRun(0);
        while (!memory.isEmpty()) {
            run.add(memory.remove());
        }
        heldBytes = 0;
        while (true) {
            run.rewind();
            runs.add(run);
            int level = run.level();
            Queue<Run> peers = runs.stream()
                    .filter(other -> other.level() == level)
                    .collect(Collectors.toCollection(Sorter::newQueue));
            if (peers.size() < FAN_IN) {
                return;
            }
            runs.removeIf(other -> other.level() == level);
            run = newRun(level + 1);
            while (!peers.isEmpty()) {
                run.add(takeFrom(peers));
            }
        }
    }

    private Run newRun(int level) throws IOException {
        Run run = new Run(level);
        open.add(run);
        return run;
    }

    private Held takeFrom(Queue<Run> queue) throws IOException {
        Run run = queue.remove();
        Held held = run.take();
        if (run.isEmpty()) {
            open.remove(run);
            run.close();
        } else {
            queue.add(run);
        }
        return held;
    }

    boolean isEmpty() {
        return memory.isEmpty() && runs.isEmpty();
    }

    SortKey lowest() {
        return isLowestInMemory() ? memory.element().key() : runs.element().head();
    }

    Held take() throws IOException {
        if (!isLowestInMemory()) {
            return takeFrom(runs);
        }
        heldBytes -= memory.element().weight();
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
        runs.clear();
        try {
            Closeables.closeAll(open);
        } catch (IOException e) {
            LOG.warn("A temporary file did not close cleanly", e);
        }
        open.clear();
    }
}
