package io.backspool.internal.segment;

/** A segment's index is missing, corrupt or unreadable. That costs a scan or a rebuild, never a record. */
public final class CorruptIndexException extends Exception {
    CorruptIndexException(String reason) {
        super(reason, null, false, false);
    }
}
