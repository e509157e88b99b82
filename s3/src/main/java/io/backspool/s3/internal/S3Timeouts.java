package io.backspool.s3.internal;

import java.time.Duration;

/**
 * How long requests to S3 may take.
 *
 * @param connect to open a connection
 * @param silence with no byte from the server
 * @param firstPause before the first retry; each further one is twice as long
 */
record S3Timeouts(Duration connect, Duration silence, Duration firstPause) {
    static final S3Timeouts DEFAULT =
            new S3Timeouts(Duration.ofSeconds(3), Duration.ofSeconds(20), Duration.ofMillis(50));

    private static final long SLOWEST_BYTES_PER_SECOND = 256 << 10;

    /** Bounds what a socket's timeout does not: a server that stops reading, or one that answers a byte at a time. */
    Duration attempt(long bytes) {
        return silence.multipliedBy(3).plusSeconds(bytes / SLOWEST_BYTES_PER_SECOND);
    }
}
