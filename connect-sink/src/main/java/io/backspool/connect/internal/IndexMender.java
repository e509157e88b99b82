package io.backspool.connect.internal;

import io.backspool.internal.partition.PartitionWriter;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the indexes of newly opened partitions in the background, since that reads all of them. */
final class IndexMender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(IndexMender.class);

    private final BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>();
    private final ExecutorService executor = new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, queue, work -> {
        Thread thread = new Thread(work, "backspool-index-mender");
        thread.setDaemon(true);
        return thread;
    });

    private final AtomicLong errors = new AtomicLong();

    long errors() {
        return errors.get();
    }

    void mend(String name, PartitionWriter writer) {
        executor.execute(() -> {
            try {
                writer.mendIndexes();
            } catch (IOException | RuntimeException e) {
                errors.incrementAndGet();
                LOG.warn("The indexes of {} could not be checked. Replays scan where an index is bad", name, e);
            }
        });
    }

    /** Drops the work that has not begun. It does not interrupt, because that would close shared file channels. */
    @Override
    public void close() {
        queue.clear();
        executor.shutdown();
    }
}
