package io.backspool.cli.internal;

import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.DamageException;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import java.io.Flushable;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Prints a replay. It flushes before every wait, and saves the cursor only for records that have been flushed. */
final class Delivery implements RecordVisitor {
    private static final long SAVE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long EXIT_WAIT_SECONDS = 2;

    private final Replay replay;
    private final RecordVisitor printer;
    private final Flushable output;
    private final ProgressLine progress;
    private final boolean hasCursor;
    private long savedNanos = System.nanoTime();

    <P extends RecordVisitor & Flushable> Delivery(Replay replay, Query query, P printer, ProgressLine progress) {
        this.progress = progress;
        this.replay = replay;
        this.printer = printer;
        output = printer;
        hasCursor = query.cursor().isPresent();
    }

    /** Prints all records, and returns how many. A signal ends it between two records, with the cursor saved. */
    long run() throws IOException {
        CountDownLatch finished = new CountDownLatch(1);
        Thread onExit = new Thread(() -> stopAndWait(finished), "backspool-exit");
        Runtime.getRuntime().addShutdownHook(onExit);
        try {
            long records = replay.scan(this);
            save();
            return records;
        } catch (DamageException e) {
            save();
            throw e;
        } finally {
            finished.countDown();
            forget(onExit);
        }
    }

    private void stopAndWait(CountDownLatch finished) {
        replay.stop();
        try {
            // The reader of the output may be stuck, and must not keep the process alive.
            finished.await(EXIT_WAIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void forget(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The hook is already running.
        }
    }

    @Override
    public void visit(ReplayedRecord record) throws IOException {
        saveIfDue();
        printer.visit(record);
        progress.step();
    }

    @Override
    public void idle() throws IOException {
        output.flush();
        saveIfDue();
    }

    private void saveIfDue() throws IOException {
        if (hasCursor && System.nanoTime() - savedNanos > SAVE_NANOS) {
            save();
        }
    }

    private void save() throws IOException {
        output.flush();
        if (hasCursor) {
            replay.commit();
            savedNanos = System.nanoTime();
        }
    }
}
