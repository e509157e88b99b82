package io.backspool.model;

/** The base of Backspool's own errors. The message says what is wrong, where, and what to do, and is fit to print. */
public class BackspoolException extends RuntimeException {
    /** An error with a message for the user. */
    public BackspoolException(String message) {
        super(message);
    }

    /** An error with a message for the user, and its cause. */
    public BackspoolException(String message, Throwable cause) {
        super(message, cause);
    }
}
