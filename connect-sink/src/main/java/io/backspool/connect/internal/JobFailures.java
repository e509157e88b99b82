package io.backspool.connect.internal;

import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.model.BackspoolException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the failures of a background job that asks the cluster, and logs one every five minutes while they last. */
final class JobFailures {
    private static final Logger LOG = LoggerFactory.getLogger(JobFailures.class);
    private static final long WARNING_INTERVAL_MILLIS = 300_000;
    private static final long FIRST_RETRY_MILLIS = 5_000;
    private static final long MAX_RETRY_MILLIS = 30_000;

    private final String job;
    private final ClientSettings settings;
    private final InstantSource clock;
    private final AtomicLong count = new AtomicLong();
    private @Nullable IntervalTimer nextWarning;
    private boolean warned;
    private long retryMillis = FIRST_RETRY_MILLIS;

    /** The failures of a job whose name is a plural. */
    JobFailures(String job, ClientSettings settings, InstantSource clock) {
        this.job = job;
        this.settings = settings;
        this.clock = clock;
    }

    /** Returns how long to wait before the next try. The cause is never logged, since Kafka's can quote secrets. */
    long failed(Throwable cause) {
        boolean worded = cause.getClass() == IOException.class || cause instanceof BackspoolException;
        report("fail, and will be tried again", worded ? String.valueOf(cause.getMessage()) : settings.explain(cause));
        long wait = retryMillis;
        retryMillis = Math.min(2 * retryMillis, MAX_RETRY_MILLIS);
        return wait;
    }

    /** Takes a failure that is in words already. */
    void report(String what, String why) {
        count.incrementAndGet();
        long now = clock.millis();
        if (nextWarning == null || nextWarning.resetIfExpired(now)) {
            nextWarning = new IntervalTimer(now, WARNING_INTERVAL_MILLIS);
            warned = true;
            LOG.warn("{} {}. Archiving goes on. {}", job, what, why);
        }
    }

    /** The next failure is news again, unless it comes within a minute. */
    void succeeded() {
        if (warned) {
            LOG.info("{} work again", job);
            nextWarning = new IntervalTimer(clock.millis(), WARNING_INTERVAL_MILLIS / 5);
        }
        warned = false;
        retryMillis = FIRST_RETRY_MILLIS;
    }

    /** Any thread may ask. */
    long count() {
        return count.get();
    }
}
