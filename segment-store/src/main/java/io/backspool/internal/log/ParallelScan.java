package io.backspool.internal.log;

import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.FilteredBatches;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.segment.MemoryBudget;
import io.backspool.internal.segment.ReadContext;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link ScanTask}s of one replay, and bounds their memory. The replay's own thread makes all calls.
 * It runs tasks too rather than wait, so it gets on even while other replays have all of the JVM's scanning threads.
 */
public final class ParallelScan implements AutoCloseable {
    /** Beyond this, the replay's own thread cannot read fast enough. */
    private static final int MAX_WORKERS = 7;

    private static final int WORKERS =
            Math.min(MAX_WORKERS, Runtime.getRuntime().availableProcessors() - 1);
    private static final Executor THREADS = BackgroundThreads.pool("backspool-scan", Math.max(1, WORKERS));
    private static final long MAX_HELD_BYTES = 64 << 20;

    /** The cursor decodes a batch itself that takes more once it is decompressed. */
    private static final int MAX_DECOMPRESSED_BYTES = 2 << 20;

    private static final int MAX_IDLE_DECODER_BYTES = 128 << 10;

    /**
     * How a scan is spread. Only tests and benchmarks have other settings than {@link #DEFAULT}.
     *
     * @param workers how many threads may work beside the replay's own
     * @param afterBytes how much of the logs a replay scans by itself first, so that a short one starts no thread
     * @param taskBytes the most of a log that a task takes, unless that is one batch
     */
    public record Settings(int workers, long afterBytes, int taskBytes) {
        public static final Settings DEFAULT = new Settings(WORKERS, 1 << 20, 128 << 10);
        public static final Settings SERIAL = new Settings(0, Long.MAX_VALUE, DEFAULT.taskBytes);
    }

    /** What a thread needs for a task. */
    private record Scanner(RecordDecoder records, @Nullable Function<StoredRecord, Verdict> judge) {}

    private record TakenTask(ScanTask task, ByteBuffer input) {}

    private final Settings settings;
    private final ReadContext context;
    private final @Nullable Supplier<Function<StoredRecord, Verdict>> judges;
    private final MemoryBudget.Share share = MemoryBudget.SCANNING.newShare(MAX_HELD_BYTES);
    private long scannedBytes;

    // The monitor guards these.
    private final Map<ScanTask, ByteBuffer> waiting = new LinkedHashMap<>();
    private final Set<ScanTask> running = new HashSet<>();
    private final Queue<Scanner> idleScanners = new ArrayDeque<>();
    private final Queue<ByteBuffer> idleInputs = new ArrayDeque<>();
    private final Queue<FilteredBatches> idleOutputs = new ArrayDeque<>(0);
    private int workers;

    /** An unfinished task counts with its input and the largest output, and a finished one with the output it has. */
    private long heldBytes;

    /**
     * A scan that asks for a judge, on any thread, whenever more tasks run at once than before. Without judges, its
     * tasks only decompress.
     */
    public ParallelScan(
            Settings settings, ReadContext context, @Nullable Supplier<Function<StoredRecord, Verdict>> judges) {
        this.settings = settings;
        this.context = context;
        this.judges = judges;
    }

    Settings settings() {
        return settings;
    }

    boolean filters() {
        return judges != null;
    }

    /** How many tasks keep all threads busy, even while one of them has lost its core for some milliseconds. */
    int depth() {
        return 4 * settings.workers() + 12;
    }

    /** Counts a batch, and tells whether the replay has run for long enough to use other threads. */
    boolean isLongAfter(int batchBytes) {
        scannedBytes += batchBytes;
        return settings.workers() > 0 && scannedBytes > settings.afterBytes();
    }

    /** Whether there is memory for another task. If many are waiting, this first runs the oldest. */
    boolean makeRoom() {
        TakenTask oldest;
        synchronized (this) {
            oldest = waiting.size() < depth() ? null : takeOldest();
        }
        if (oldest != null) {
            run(oldest);
        }
        return share.allows(bytesWithAnotherTask());
    }

    private synchronized long bytesWithAnotherTask() {
        long idleBytes = (long) idleInputs.size() * settings.taskBytes();
        for (FilteredBatches output : idleOutputs) {
            idleBytes += output.capacity();
        }
        return heldBytes + Math.max(idleBytes, settings.taskBytes() + ScanTask.MAX_OUTPUT_BYTES);
    }

    /** An empty buffer for a task's batches, with its limit at so many bytes. */
    synchronized ByteBuffer inputBuffer(int bytes) {
        ByteBuffer idle = bytes <= settings.taskBytes() ? idleInputs.poll() : null;
        return (idle == null ? ByteBuffer.allocate(Math.max(bytes, settings.taskBytes())) : idle.clear()).limit(bytes);
    }

    /** An empty output for a task. Whole batches fill theirs, so those are used again. */
    synchronized FilteredBatches output() {
        FilteredBatches idle = idleOutputs.poll();
        return idle == null ? new FilteredBatches(ScanTask.MAX_OUTPUT_BYTES) : idle.clear();
    }

    synchronized void submit(ScanTask task, ByteBuffer input) {
        waiting.put(task, input);
        heldBytes += input.capacity() + ScanTask.MAX_OUTPUT_BYTES;
        if (workers < settings.workers()) {
            workers++;
            THREADS.execute(this::work);
        }
    }

    private void work() {
        for (TakenTask taken = takeOrLeave(); taken != null; taken = takeOrLeave()) {
            // A filter may have interrupted the thread, and that would end every task.
            Thread.interrupted();
            run(taken);
        }
    }

    private synchronized @Nullable TakenTask takeOrLeave() {
        TakenTask taken = takeOldest();
        workers -= taken == null ? 1 : 0;
        return taken;
    }

    private @Nullable TakenTask takeOldest() {
        return waiting.isEmpty() ? null : take(waiting.keySet().iterator().next());
    }

    private @Nullable TakenTask take(ScanTask task) {
        ByteBuffer input = waiting.remove(task);
        if (input == null) {
            return null;
        }
        running.add(task);
        return new TakenTask(task, input);
    }

    /** Returns once a task has run. While another thread has it, this one runs others, unless it is cancelled. */
    void await(ScanTask task) {
        for (TakenTask taken = takeUntilDone(task); taken != null; taken = takeUntilDone(task)) {
            run(taken);
        }
    }

    private synchronized @Nullable TakenTask takeUntilDone(ScanTask task) {
        TakenTask taken = take(task);
        if (taken == null && running.contains(task) && !task.cancelled) {
            taken = takeOldest();
        }
        boolean interrupted = false;
        while (taken == null && running.contains(task)) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
                task.cancelled = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return taken;
    }

    /** Ends a task if it has not run yet, waits if it is running, and takes its output back. */
    void discard(ScanTask task) {
        task.cancelled = true;
        await(task);
        takeBack(task.output);
    }

    /** A follower may have no task for hours, so after the last one its buffers and its share go. */
    private synchronized void takeBack(FilteredBatches output) {
        heldBytes -= output.capacity();
        if (heldBytes == 0) {
            releaseBuffers();
            return;
        }
        if (!filters() && idleOutputs.size() < depth()) {
            idleOutputs.add(output);
        }
        share.shrinkTo(bytesWithAnotherTask());
    }

    private void releaseBuffers() {
        idleInputs.clear();
        idleOutputs.clear();
        share.close();
    }

    private void run(TakenTask taken) {
        Scanner scanner = null;
        try {
            if (!taken.task().cancelled) {
                scanner = takeScanner();
                taken.task().run(taken.input(), scanner.records(), scanner.judge(), context::isStopped);
            }
        } catch (CorruptBatchException | RuntimeException | Error e) {
            // The cursor decodes the batch itself, and so meets the trouble in its place.
        } finally {
            finish(taken, scanner);
        }
    }

    private Scanner takeScanner() {
        synchronized (this) {
            if (!idleScanners.isEmpty()) {
                return idleScanners.remove();
            }
        }
        RecordDecoder records = new RecordDecoder();
        records.beforeGrowth(bytes -> {
            if (bytes > MAX_DECOMPRESSED_BYTES) {
                throw new IllegalStateException("The batch is too large to be scanned ahead.");
            }
        });
        return new Scanner(records, judges == null ? null : judges.get());
    }

    private synchronized void finish(TakenTask taken, @Nullable Scanner scanner) {
        running.remove(taken.task());
        notifyAll();
        heldBytes += taken.task().output.capacity() - taken.input().capacity() - ScanTask.MAX_OUTPUT_BYTES;
        if (taken.input().capacity() == settings.taskBytes()) {
            idleInputs.add(taken.input());
        }
        if (scanner != null) {
            scanner.records().clear();
            if (scanner.records().ownBytes() > MAX_IDLE_DECODER_BYTES) {
                scanner.records().release();
            }
            idleScanners.add(scanner);
        }
    }

    /** Frees the decompressors and buffers. The cursors, which end their own tasks, are closed first. */
    @Override
    public synchronized void close() {
        while (!idleScanners.isEmpty()) {
            idleScanners.remove().records().close();
        }
        releaseBuffers();
    }
}
