package io.backspool.model;

/** Another writer, in this process or another, owns the partition. */
public final class LockedException extends BackspoolException {
    /** An error that names the partition. */
    public LockedException(String message) {
        super(message);
    }
}
