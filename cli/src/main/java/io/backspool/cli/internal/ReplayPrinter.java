package io.backspool.cli.internal;

import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.DamageException;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import java.io.Flushable;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Prints a replay. It flushes before every wait, and saves the cursor only for records that have been flushed. */
final class ReplayPrinter implements RecordVisitor {
    private static final long SAVE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Replay replay;
    private final RecordVisitor printer;
    private final Flushable output;
    private final ProgressLine progress;
    private final boolean hasCursor;
    private long savedNanos = System.nanoTime();

    <P extends RecordVisitor & Flushable> ReplayPrinter(Replay replay, Query query, P printer, ProgressLine progress) {
        this.progress = progress;
        this.replay = replay;
        this.printer = printer;
        output = printer;
        hasCursor = query.cursor().isPresent();
    }

    /** Prints all records, and returns how many. A signal ends it between two records, with the cursor saved. */
    long run() throws IOException {
        return GracefulShutdown.around(this::printAll, replay::stop);
    }

    private long printAll() throws IOException {
        try {
            long records = replay.scan(this);
            save();
            return records;
        } catch (DamageException e) {
            save();
            throw e;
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
