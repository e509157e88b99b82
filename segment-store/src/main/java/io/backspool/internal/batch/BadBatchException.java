package io.backspool.internal.batch;

/** The bytes at some position are not the batch that belongs there. The caller knows whether that is damage. */
public final class BadBatchException extends Exception {
    private final String reason;

    /** An error with a few words on what is wrong. */
    public BadBatchException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    /** What is wrong, such as "checksum mismatch". */
    public String reason() {
        return reason;
    }
}
