package io.backspool.internal.upload;

import io.backspool.internal.config.BucketAddress;
import io.backspool.model.BackspoolException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the failures of a task's uploads, without a line for each partition in each round. Thread-safe. */
final class UploadFailures {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundUploader.class);
    private static final long REPEAT_MILLIS = 300_000;
    private static final int MAX_REMEMBERED = 10_000;

    private final InstantSource clock;
    private final Map<BucketAddress, Integer> inARow = new HashMap<>();
    private final Map<String, Long> loggedMillis = new HashMap<>();
    private long count;

    UploadFailures(InstantSource clock) {
        this.clock = clock;
    }

    /** Takes a failure. One of I/O may be the whole bucket's; any other is the partition's own. */
    synchronized void report(String what, @Nullable BucketAddress bucket, Throwable failure) {
        count++;
        boolean isBuckets = bucket != null && failure instanceof IOException;
        if (isBuckets) {
            inARow.merge(bucket, 1, Integer::sum);
        }
        if (mayLog(isBuckets ? String.valueOf(bucket) : what)) {
            boolean expected = failure instanceof IOException || failure instanceof BackspoolException;
            LOG.error(
                    "Uploading {} failed, and will be tried again. Archiving goes on locally: {}",
                    what,
                    expected ? failure.getMessage() : failure.toString(),
                    expected ? null : failure);
        }
    }

    synchronized void succeeded(BucketAddress bucket, UploadResult result) {
        if (result.asked() && inARow.remove(bucket) != null) {
            loggedMillis.remove(bucket.url());
            LOG.info("Uploads to {} work again", bucket);
        }
        count += result.warnings().isEmpty() ? 0 : 1;
        Stream.concat(result.warnings().stream(), result.setAside().stream())
                .filter(this::mayLog)
                .forEach(LOG::warn);
    }

    private boolean mayLog(String subject) {
        if (loggedMillis.size() > MAX_REMEMBERED) {
            loggedMillis.clear();
        }
        long now = clock.millis();
        Long last = loggedMillis.get(subject);
        boolean due = last == null || now - last >= REPEAT_MILLIS;
        if (due) {
            loggedMillis.put(subject, now);
        }
        return due;
    }

    /** How many uploads to a bucket have failed since one reached it. */
    synchronized int inARow(BucketAddress bucket) {
        return inARow.getOrDefault(bucket, 0);
    }

    /** Lets a bucket that was given up at a limit be tried again. */
    synchronized void startRound() {
        inARow.replaceAll((bucket, failures) -> 1);
    }

    synchronized long count() {
        return count;
    }
}
