package io.backspool.s3.internal;

/** Why an attempt at a request failed, in words that hold no secret, and how many attempts that is worth in all. */
final class S3Failure extends RuntimeException {
    /** For what is likely to pass. With the default pauses, these take about five seconds. */
    static final int MANY_ATTEMPTS = 8;

    private final int attempts;

    S3Failure(String reason, int attempts) {
        super(reason, null, false, false);
        this.attempts = attempts;
    }

    int attempts() {
        return attempts;
    }
}
