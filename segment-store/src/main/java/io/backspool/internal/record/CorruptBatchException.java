package io.backspool.internal.record;

/** A record batch is malformed, fails its CRC or has the wrong offsets. The caller knows whether that is damage. */
public final class CorruptBatchException extends Exception {
    private final String reason;

    /** An error with a few words on what is wrong. */
    public CorruptBatchException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    /** What is wrong, such as "checksum mismatch". */
    public String reason() {
        return reason;
    }
}
