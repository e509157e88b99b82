package io.backspool.internal.tools;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.IoTask;
import io.backspool.internal.log.PartitionWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Buffers an import's records, in one run for each log, until the commit appends them in order. When their buffers pass
 * a budget, another thread moves all of them to an {@link ImportSpillFile}, while new buffers fill. So memory holds
 * about twice the budget.
 */
public final class ImportStagingArea implements Closeable {
    private static final int BUDGET_BYTES = 16 << 20;
    private static final int FIRST_BUFFER_BYTES = 256;

    private final Executor background = BackgroundThreads.pool("backspool-import", 1);
    private final List<Run> buffered = new ArrayList<>();
    private long bufferedBytes;
    private @Nullable ImportSpillFile file;
    private @Nullable IoTask<?> spilling;

    /**
     * A buffer with room for this many more bytes of the run's {@link StagedRecordFormat}, valid until the next call.
     */
    ByteBuffer reserve(Run run, int bytes) throws IOException {
        if (run.buffer != null && run.buffer.remaining() >= bytes) {
            return run.buffer;
        }
        if (bufferedBytes + bytes > BUDGET_BYTES && !buffered.isEmpty()) {
            spill();
        }
        ByteBuffer full = run.buffer;
        ByteBuffer larger;
        if (full == null) {
            larger = ByteBuffer.allocate(Math.max(bytes, FIRST_BUFFER_BYTES));
            buffered.add(run);
        } else {
            larger = ByteBuffer.allocate(Math.max(full.position() + bytes, 2 * full.capacity()))
                    .put(full.flip());
            bufferedBytes -= full.capacity();
        }
        bufferedBytes += larger.capacity();
        run.buffer = larger;
        return larger;
    }

    /** Waits for the records that are on their way to the file, and throws, each time, if they were lost. */
    public void finishSpill() throws IOException {
        if (spilling != null) {
            spilling.finish();
        }
    }

    /** Appends a run's records to a partition, after {@link #finishSpill}. */
    void copy(Run run, PartitionWriter target, IntConsumer recordsWritten) throws IOException {
        if (file != null) {
            file.copy(run.spilled, target, recordsWritten);
        }
        if (run.buffer != null) {
            recordsWritten.accept(
                    StagedRecordFormat.append(run.buffer.duplicate().flip(), target::append));
        }
    }

    @Override
    public void close() throws IOException {
        if (spilling != null) {
            spilling.abandon();
        }
        if (file != null) {
            file.close();
        }
    }

    private void spill() throws IOException {
        finishSpill();
        ImportSpillFile target = file == null ? new ImportSpillFile() : file;
        file = target;
        List<IoRunnable> steps = new ArrayList<>();
        for (Run run : buffered) {
            ByteBuffer records = requireNonNull(run.buffer).flip();
            steps.add(() -> target.add(run.spilled, records));
            run.buffer = null;
        }
        spilling = IoTask.start(background, () -> {
            for (IoRunnable step : steps) {
                step.run();
            }
        });
        // The heap may have no room for two huge records.
        if (bufferedBytes > 2 * BUDGET_BYTES) {
            finishSpill();
        }
        buffered.clear();
        bufferedBytes = 0;
    }

    /** The new records of one generation: its chunks in the file, then its buffer. */
    static final class Run {
        private final ImportSpillFile.Chain spilled;
        private @Nullable ByteBuffer buffer;

        /** A run that follows the offset {@code storedLast}, or begins a log if that is -1. */
        Run(TopicSettings settings, long storedLast) {
            spilled = new ImportSpillFile.Chain(settings, storedLast);
        }
    }
}
