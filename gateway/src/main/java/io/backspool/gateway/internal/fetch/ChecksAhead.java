package io.backspool.gateway.internal.fetch;

import io.backspool.internal.fetch.CheckedRun;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.model.BackspoolException;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Checks the batches that consumers are about to ask for while they are busy with their last response, so that the
 * next is sent straight from the log. A fetch that finds nothing here reads and checks for itself. Thread-safe.
 */
// A task that fails only leaves its work to a fetch.
@SuppressWarnings("FutureReturnValueIgnored")
public final class ChecksAhead implements AutoCloseable {
    /** Each has a few files open. */
    private static final int MAX_READERS = 32;

    /** A smaller read costs less to copy than to prepare for. */
    private static final int MIN_READ_BYTES = 64 << 10;

    private static final int MAX_RUN_BYTES = 8 << 20;

    /** For how long after its check a run is still handed out, and a reader that has paused keeps its place. */
    private static final long FRESH_NANOS = Duration.ofSeconds(1).toNanos();

    /** One connection's way through one partition. */
    record Reader(InetSocketAddress client, ServedPartition partition, Isolation isolation) {}

    /** Batches to send from their file, which stays open until {@code release} is run. */
    record Taken(CheckedRun.Slice batches, Runnable release) {}

    private final ScheduledExecutorService threads;
    private final Map<Reader, Progress> readers = new HashMap<>();
    private boolean closed;

    /** Its threads are apart from those of fetches, so that none of these queues behind a check. */
    public ChecksAhead(ScheduledExecutorService threads) {
        this.threads = threads;
    }

    /** The batches from this very offset on, up to a limit, if they have been checked and are still served. */
    Optional<Taken> take(Reader reader, long offset, int limit) throws IOException {
        SharedRun shared;
        synchronized (this) {
            Progress progress = readers.get(reader);
            shared = progress == null ? null : progress.runAt(offset);
            if (shared == null) {
                return Optional.empty();
            }
            shared.users++;
        }
        Optional<Taken> taken = Optional.empty();
        try {
            if (reader.partition.stillServes(shared.run, reader.isolation)) {
                taken = shared.run.slice(offset, limit).map(slice -> new Taken(slice, shared::release));
            }
            return taken;
        } finally {
            if (taken.isEmpty()) {
                shared.release();
            }
        }
    }

    /** Says that a reader has been given so many bytes, and is likely to ask for what follows from an offset on. */
    synchronized void readsOn(Reader reader, int givenBytes, long offset) {
        Progress progress = readers.get(reader);
        if (progress == null && (closed || givenBytes < MIN_READ_BYTES || readers.size() == MAX_READERS)) {
            return;
        }
        boolean isFirst = readers.isEmpty();
        if (progress == null) {
            progress = new Progress(reader, givenBytes);
            readers.put(reader, progress);
        }
        try {
            progress.moveTo(offset);
            if (isFirst) {
                sweepLater();
            }
        } catch (RejectedExecutionException gatewayClosed) {
            close();
        }
    }

    /** One sweep is due for as long as there are readers. */
    private void sweepLater() {
        threads.schedule(this::sweep, FRESH_NANOS, TimeUnit.NANOSECONDS);
    }

    private synchronized void sweep() {
        for (var each = readers.values().iterator(); each.hasNext(); ) {
            Progress progress = each.next();
            if (isStale(progress.movedAt)) {
                progress.dropRuns();
                each.remove();
            }
        }
        if (!readers.isEmpty()) {
            sweepLater();
        }
    }

    private static boolean isStale(long nanos) {
        return System.nanoTime() - nanos > FRESH_NANOS;
    }

    /** Closes each file once no response needs it. */
    @Override
    public synchronized void close() {
        closed = true;
        readers.values().forEach(Progress::dropRuns);
        readers.clear();
    }

    /** Where a reader is, and what has been checked for it. The outer lock guards it. */
    private final class Progress {
        private final Reader reader;
        private final int firstRunBytes;

        /** By offset, with no gap between them. */
        private final Deque<SharedRun> runs = new ArrayDeque<>();

        /** It doubles with each run, and starts over if any goes to waste, so that little is read in vain. */
        private int runBytes;

        private long offset;
        private long movedAt;
        private boolean checking;

        Progress(Reader reader, int givenBytes) {
            this.reader = reader;
            firstRunBytes = (int) Math.min(2L * givenBytes, MAX_RUN_BYTES);
            runBytes = firstRunBytes;
        }

        /** Drops the runs that a reader at this offset has no use for, and returns the one that it is in. */
        @Nullable
        SharedRun runAt(long at) {
            while (!runs.isEmpty() && runs.getFirst().run.nextOffset() <= at) {
                runs.removeFirst().release();
            }
            SharedRun first = runs.peekFirst();
            if (first != null && (at < first.run.firstOffset() || isStale(first.checkedAt))) {
                dropRuns();
            }
            return runs.peekFirst();
        }

        void dropRuns() {
            runs.forEach(SharedRun::release);
            runs.clear();
            runBytes = firstRunBytes;
        }

        void moveTo(long next) {
            offset = next;
            movedAt = System.nanoTime();
            runAt(next);
            long ahead = 0;
            for (SharedRun each : runs) {
                ahead += each.run.bytesFrom(next);
            }
            if (!checking && ahead <= runBytes / 2) {
                checking = true;
                threads.execute(this::checkNextRun);
            }
        }

        private long checkedUntil() {
            return runs.isEmpty() ? offset : runs.getLast().run.nextOffset();
        }

        private boolean isCurrent() {
            return equals(readers.get(reader));
        }

        private void checkNextRun() {
            long began = System.nanoTime();
            long from;
            int bytes;
            synchronized (ChecksAhead.this) {
                if (!isCurrent()) {
                    return;
                }
                from = checkedUntil();
                bytes = runBytes;
            }
            try {
                reader.partition.check(from, reader.isolation, bytes).ifPresent(run -> add(new SharedRun(run, began)));
            } catch (IOException | UncheckedIOException | BackspoolException e) {
                // The fetch that gets there meets the same failure, and reports it.
            } finally {
                synchronized (ChecksAhead.this) {
                    checking = false;
                }
            }
        }

        private void add(SharedRun checked) {
            synchronized (ChecksAhead.this) {
                if (isCurrent() && (runs.isEmpty() || checked.run.firstOffset() == checkedUntil())) {
                    runs.add(checked);
                    runBytes = Math.min(2 * runBytes, MAX_RUN_BYTES);
                } else {
                    checked.release();
                }
            }
        }
    }

    /** A run, which its reader and any responses on their way keep open. */
    private final class SharedRun {
        private final CheckedRun run;
        private final long checkedAt;
        private int users = 1;

        SharedRun(CheckedRun run, long checkedAt) {
            this.run = run;
            this.checkedAt = checkedAt;
        }

        void release() {
            synchronized (ChecksAhead.this) {
                if (--users > 0) {
                    return;
                }
            }
            try {
                // The last close of a deleted log frees its blocks, which would hold up the event loop.
                threads.execute(this::closeFile);
            } catch (RejectedExecutionException gatewayClosed) {
                closeFile();
            }
        }

        private void closeFile() {
            try {
                run.close();
            } catch (IOException e) {
                // Nothing was written to it.
            }
        }
    }
}
