package io.backspool.internal.log;

import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.segment.LogRange;
import io.backspool.internal.segment.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Has a {@link ParallelScan} decompress and filter the batches ahead of one {@link DecodingCursor}. It is only a
 * shortcut. The cursor still reads and checks every batch, and so meets any trouble where it would by itself; it is
 * merely spared what a task has done.
 *
 * <p>It never goes further ahead than the cursor has come, so a replay that ends early has wasted little.
 */
final class ScanAhead {
    /** The cursor decodes a larger batch itself. */
    private static final int MAX_BATCH_BYTES = 1 << 20;

    /** How many times the smallest task goes into the largest. */
    private static final int TASK_GROWTH = 16;

    /** Reading and checking a batch a second time costs about as much as a task that is this fast has saved. */
    private static final int CHEAP_BYTES_PER_NANO = 4;

    private static final int TASKS_PER_PAUSE = 64;

    private final ParallelScan scan;
    private final ScanTask.Scope scope;
    private final Queue<ScanTask> tasks = new ArrayDeque<>(0);
    private int taskBytes;
    private long passedBytes;

    /**
     * Whether the last batch shrank to half or less, and would fit a task's output. A task that only decompresses others
     * saves less than it copies, or nothing.
     */
    private boolean isWorthDecompressing;

    /** Where the next task starts. */
    private @Nullable Segment segment;

    private long position;

    /** No task starts until the cursor is past this position. */
    private long pausedUntil;

    ScanAhead(ParallelScan scan, ScanTask.Scope scope) {
        this.scan = scan;
        this.scope = scope;
        taskBytes = scan.settings().taskBytes();
    }

    /** The filtered copy of the cursor's current batch, if there is one. It also starts tasks for what follows. */
    @SuppressWarnings("ReferenceEquality") // A cursor that has a new snapshot starts afresh.
    @Nullable
    ByteBuffer filteredCopy(ByteBuffer buffer, int at, LogRange following) {
        if (following.segment() != segment) {
            cancel();
            segment = following.segment();
            position = 0;
            pausedUntil = 0;
        }
        long baseOffset = BatchHeader.baseOffset(buffer, at);
        while (!tasks.isEmpty() && tasks.element().lastOffset < baseOffset) {
            retire(tasks.remove());
        }
        int size = BatchHeader.sizeBytes(buffer, at);
        passedBytes += size;
        if (passedBytes >= 4L * (scan.settings().taskBytes() / TASK_GROWTH)
                && scan.isLongAfter(size)
                && (scan.filters() || isWorthDecompressing)) {
            startTasks(following);
        }
        ScanTask task = tasks.peek();
        if (task == null || task.firstOffset > baseOffset) {
            return null;
        }
        scan.await(task);
        return task.output.find(buffer, at);
    }

    /** Whether the records of a copy come with verdicts. */
    boolean filters() {
        return scan.filters();
    }

    /** Notes the size of the cursor's current batch, and that of its records. */
    void opened(int storedBytes, int recordBytes) {
        isWorthDecompressing =
                storedBytes <= recordBytes / 2 && BatchHeader.BYTES + recordBytes <= ScanTask.MAX_OUTPUT_BYTES;
    }

    private void retire(ScanTask task) {
        scan.discard(task);
        if (task.output.isFull()) {
            taskBytes = Math.max(task.inputBytes / 2, scan.settings().taskBytes() / TASK_GROWTH);
        } else if (task.nanos * CHEAP_BYTES_PER_NANO < task.inputBytes) {
            pausedUntil = Math.max(pausedUntil, position + (long) TASKS_PER_PAUSE * task.inputBytes);
        }
    }

    private void startTasks(LogRange following) {
        position = Math.max(position, following.start());
        int bytes = (int) Math.min(taskBytes, passedBytes / 4);
        while (following.start() > pausedUntil
                && tasks.size() < scan.depth()
                && position < following.end()
                && position - following.start() + bytes <= passedBytes
                && scan.makeRoom()) {
            if (!startTask(following, (int) Math.min(bytes, following.end() - position))) {
                pausedUntil = position;
            }
        }
    }

    /** Hands over the whole batches within so many bytes, or else one. Returns false if it finds none to go on with. */
    private boolean startTask(LogRange following, int bytes) {
        ByteBuffer input = read(following, Math.max(bytes, BatchHeader.BYTES));
        if (!hasWantedHeader(input, 0)) {
            return false;
        }
        int first = BatchHeader.sizeBytes(input, 0);
        if (first > MAX_BATCH_BYTES) {
            return false;
        }
        input = first > input.limit() ? read(following, first) : input;
        int last = 0;
        int end = 0;
        while (hasWantedHeader(input, end) && BatchHeader.sizeBytes(input, end) <= input.limit() - end) {
            last = end;
            end += BatchHeader.sizeBytes(input, end);
        }
        if (end > 0) {
            var task = new ScanTask(
                    scope, BatchHeader.baseOffset(input, 0), BatchHeader.lastOffset(input, last), end, scan.output());
            tasks.add(task);
            scan.submit(task, input);
            position += end;
        }
        return end > 0;
    }

    private boolean hasWantedHeader(ByteBuffer input, int at) {
        return input.limit() - at >= BatchHeader.BYTES
                && BatchHeader.defect(input, at) == null
                && BatchHeader.baseOffset(input, at) < scope.bounds().toOffset();
    }

    private ByteBuffer read(LogRange log, int bytes) {
        ByteBuffer input = scan.inputBuffer(bytes);
        try {
            log.source().peekLog(log.segment(), input, position);
        } catch (IOException | RuntimeException e) {
            // The cursor's own read reports it, if it gets there.
        }
        return input.flip();
    }

    /** Drops all tasks. None is running when it returns. */
    void cancel() {
        for (ScanTask task : tasks) {
            task.cancelled = true;
        }
        while (!tasks.isEmpty()) {
            scan.discard(tasks.remove());
        }
    }
}
