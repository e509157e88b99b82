package io.backspool.internal.segment;

import io.backspool.internal.io.BackgroundThreads;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Periodically closes the deleted files that a {@link SegmentCache} has open, so that their disk space is freed. */
public final class StaleHandleCloser implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StaleHandleCloser.class);
    private static final long PERIOD_SECONDS = 2;

    /** One thread serves all archives, and ends when none is open. */
    private static final ScheduledThreadPoolExecutor TIMER =
            new ScheduledThreadPoolExecutor(1, BackgroundThreads.threads("backspool-sweep"));

    static {
        TIMER.setRemoveOnCancelPolicy(true);
        TIMER.setKeepAliveTime(PERIOD_SECONDS, TimeUnit.SECONDS);
        TIMER.allowCoreThreadTimeOut(true);
    }

    /** Weak, so that an archive that is never closed can still be collected. */
    private final WeakReference<SegmentCache> cache;

    private final Future<?> schedule;

    /** Starts to sweep a cache. */
    public StaleHandleCloser(SegmentCache cache) {
        this.cache = new WeakReference<>(cache);
        schedule = TIMER.scheduleWithFixedDelay(this::sweep, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    private void sweep() {
        SegmentCache open = cache.get();
        if (open == null) {
            close();
            return;
        }
        try {
            open.releaseDeleted();
        } catch (IOException e) {
            LOG.warn("A deleted file did not close cleanly", e);
        }
    }

    @Override
    public void close() {
        schedule.cancel(false);
    }
}
