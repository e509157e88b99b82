package io.backspool.internal.tools;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.IoTask;
import io.backspool.internal.io.SpillFile;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.record.BatchEncoder;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.record.UnbatchedRecords;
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
 * a budget, another thread moves all of them to a {@link SpillFile}, while new buffers fill. So memory holds about
 * twice the budget. Records are compressed into finished batches on their way there, so that a commit only copies them.
 *
 * <pre>
 * block := count(4) span{count} batch{count}, or a count of 0 and then {@link UnbatchedRecords}
 * span  := baseOffset(8) lastOffset(8) records(8) size(8) minTimestamp(8) maxTimestamp(8) allTimed(1)
 * </pre>
 */
public final class ImportStagingArea implements Closeable {
    private static final int BUDGET_BYTES = 16 << 20;
    private static final int FIRST_BUFFER_BYTES = 256;
    private static final int SPAN_BYTES = 6 * Long.BYTES + 1;

    /** The last batch of each spill is short, so fewer are left for the commit, which fills its batches. */
    private static final int MIN_BATCHES = 8;

    /** Compressing takes several copies, for which the heap may have no room while a huge line is being read. */
    private static final int MAX_COMPRESSED_BYTES = 32 << 20;

    private final Executor background = BackgroundThreads.pool("backspool-import", 1);
    private final List<Run> buffered = new ArrayList<>();
    private long bufferedBytes;
    private @Nullable SpillFile file;
    private @Nullable BatchEncoder encoder;
    private @Nullable IoTask<?> spilling;

    /** A buffer with room for this many more bytes of the run's {@link UnbatchedRecords}, valid until the next call. */
    ByteBuffer reserve(Run run, int bytes) throws IOException {
        if (run.buffer != null && run.buffer.remaining() >= bytes) {
            return run.buffer;
        }
        if (bufferedBytes + bytes > BUDGET_BYTES && !buffered.isEmpty()) {
            startSpill();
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
        while (!run.spilled.isEmpty()) {
            ByteBuffer block = ByteBuffer.wrap(requireNonNull(file).take(run.spilled));
            List<BatchStats> batches = getSpans(block);
            if (batches.isEmpty()) {
                recordsWritten.accept(target.appendAll(block));
            } else {
                target.appendBatches(block.slice(), batches);
                batches.forEach(batch -> recordsWritten.accept((int) batch.recordCount()));
            }
        }
        if (run.buffer != null) {
            recordsWritten.accept(target.appendAll(run.buffer.flip()));
        }
    }

    @Override
    public void close() throws IOException {
        if (spilling != null) {
            spilling.abandon();
        }
        if (file != null) {
            requireNonNull(encoder).close();
            file.close();
        }
    }

    private void startSpill() throws IOException {
        finishSpill();
        if (file == null) {
            file = new SpillFile();
            encoder = new BatchEncoder();
        }
        List<IoRunnable> steps = new ArrayList<>();
        for (Run run : buffered) {
            ByteBuffer records = requireNonNull(run.buffer).flip();
            steps.add(() -> spill(run, records));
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

    private void spill(Run run, ByteBuffer records) throws IOException {
        SpillFile target = requireNonNull(file);
        long nextBase = run.lastSpilled < 0 ? BatchEncoder.NO_CHAIN : run.lastSpilled + 1;
        run.lastSpilled = UnbatchedRecords.lastOffset(records);
        if (records.remaining() / MIN_BATCHES < run.settings.batchBytes()
                || records.remaining() > MAX_COMPRESSED_BYTES) {
            target.add(run.spilled, putSpans(List.of()), records);
            return;
        }
        requireNonNull(encoder)
                .start(
                        (bytes, batches) -> target.add(run.spilled, putSpans(batches), bytes),
                        run.settings.compression(),
                        run.settings.batchBytes(),
                        nextBase);
        UnbatchedRecords.moveTo(records, encoder);
        encoder.flush();
    }

    private static ByteBuffer putSpans(List<BatchStats> batches) {
        ByteBuffer target =
                ByteBuffer.allocate(Integer.BYTES + batches.size() * SPAN_BYTES).putInt(batches.size());
        for (BatchStats batch : batches) {
            target.putLong(batch.baseOffset())
                    .putLong(batch.lastOffset())
                    .putLong(batch.recordCount())
                    .putLong(batch.sizeBytes())
                    .putLong(batch.minTimestamp())
                    .putLong(batch.maxTimestamp())
                    .put((byte) (RangeStats.of(batch).allTimed() ? 1 : 0));
        }
        return target.flip();
    }

    private static List<BatchStats> getSpans(ByteBuffer source) {
        List<BatchStats> batches = new ArrayList<>();
        for (int count = source.getInt(); count > 0; count--) {
            RangeStats span = new RangeStats(
                    source.getLong(),
                    source.getLong(),
                    source.getLong(),
                    source.getLong(),
                    source.getLong(),
                    source.getLong(),
                    source.get() != 0);
            BatchStats batch = new BatchStats();
            batch.reset(span.baseOffset());
            batch.add(span);
            batches.add(batch);
        }
        return batches;
    }

    /** The new records of one generation: its blocks in the file, then its buffer. */
    static final class Run {
        private final TopicSettings settings;
        private final SpillFile.BlockQueue spilled = new SpillFile.BlockQueue();
        private long lastSpilled;
        private @Nullable ByteBuffer buffer;

        /** A run that follows the offset {@code storedLast}, or begins a log if that is -1. */
        Run(TopicSettings settings, long storedLast) {
            this.settings = settings;
            lastSpilled = storedLast;
        }
    }
}
