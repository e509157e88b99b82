package io.backspool.internal.durability;

import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.TopicPartition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;

/**
 * Stands in for a writer's background threads, on one thread and in an order that a seed chooses. A task runs when it
 * is submitted, between two steps, before any disk call of another partition, or not until it is needed. It cannot run
 * amid a call of its own partition, whose locks this thread holds.
 */
final class Scheduler implements Executor {
    /** The chances that a task runs at a turn: from never, so that its user has to do it, to at once. */
    private static final List<Double> PACES = List.of(0.0, 0.02, 0.1, 0.4, 1.0);

    private record Task(List<TopicPartition> partitions, Runnable work) {}

    private final Random random;
    private final double pace;
    private final List<Task> waiting = new ArrayList<>();

    /** The partitions of each step and task that is under way, outermost first. */
    private final List<List<TopicPartition>> busy = new ArrayList<>();

    Scheduler(long seed) {
        random = new Random(seed);
        pace = PACES.get(random.nextInt(PACES.size()));
    }

    /** Takes a step in the foreground. The tasks that it submits belong to the same partitions. */
    void workOn(List<TopicPartition> partitions, IoRunnable step) throws IOException {
        giveTurn();
        busy.add(partitions);
        try {
            step.run();
        } finally {
            busy.remove(busy.size() - 1);
        }
    }

    @Override
    public void execute(Runnable work) {
        if (random.nextDouble() < pace * pace) {
            work.run();
        } else {
            waiting.add(new Task(busy.get(busy.size() - 1), work));
        }
    }

    /** Submits a step that takes no partition's locks. */
    void runAnywhere(IoRunnable step) {
        waiting.add(new Task(List.of(), () -> {
            try {
                step.run();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }));
    }

    /** Runs any of the tasks that can run now, in any order. */
    void giveTurn() {
        if (waiting.isEmpty()) {
            return;
        }
        List<Task> candidates = new ArrayList<>(waiting);
        Collections.shuffle(candidates, random);
        for (Task task : candidates) {
            // There are far fewer turns between steps than amid them.
            boolean chosen = random.nextDouble() < (busy.isEmpty() ? Math.sqrt(pace) : pace);
            if (chosen
                    && busy.stream().allMatch(taken -> Collections.disjoint(taken, task.partitions))
                    && waiting.remove(task)) {
                busy.add(task.partitions);
                try {
                    task.work.run();
                } finally {
                    busy.remove(busy.size() - 1);
                }
            }
        }
    }

    /** Drops the tasks that are waiting. */
    void clear() {
        waiting.clear();
    }
}
