package io.backspool.search;

/**
 * Thrown by a {@link Decoder} for one key or value that does not fit its schema or its {@link DataFormat}, or is past a
 * limit of decoding. Other records can still be decoded.
 */
public final class UndecodableException extends Exception {
    /** Takes the reason, worded to follow the record's place and a colon. It has no stack trace, and so is cheap. */
    public UndecodableException(String reason) {
        super(reason, null, false, false);
    }
}
