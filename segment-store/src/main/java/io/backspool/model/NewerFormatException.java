package io.backspool.model;

/** A store or a cursor was written by a later release, in a format that this one does not know. */
public final class NewerFormatException extends BadInputException {
    /** An error that names both format versions. */
    public NewerFormatException(String message) {
        super(message);
    }
}
