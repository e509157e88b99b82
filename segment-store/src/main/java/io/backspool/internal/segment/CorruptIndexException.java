package io.backspool.internal.segment;

/** An index cannot be used. That costs a scan or a rebuild, never a record. */
public final class CorruptIndexException extends Exception {
    CorruptIndexException(String reason) {
        super(reason, null, false, false);
    }
}
