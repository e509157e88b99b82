package io.backspool.gateway.internal.net;

/** A client's fault, for which its connection is closed. The message goes on from "Closed the connection from X: ". */
final class BadRequestException extends RuntimeException {
    private final String kind;

    BadRequestException(String kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    /** What warnings of this fault are throttled by. */
    String kind() {
        return kind;
    }
}
