package io.backspool.model;

/** A setting, name, query, record or directory was refused. Nothing was written because of it. */
public class BadInputException extends BackspoolException {
    /** An error that names what was refused, and why. */
    public BadInputException(String message) {
        super(message);
    }
}
