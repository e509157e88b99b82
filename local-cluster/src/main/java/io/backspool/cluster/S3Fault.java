package io.backspool.cluster;

/** What an {@link S3Proxy} can do to a request. Its error bodies echo the request's credentials, as real ones may. */
public enum S3Fault {
    SLOW_DOWN(503, "SlowDown"),
    INTERNAL_ERROR(500, "InternalError"),
    ACCESS_DENIED(403, "AccessDenied"),
    UNKNOWN_ACCESS_KEY(403, "InvalidAccessKeyId"),
    WRONG_SECRET_KEY(403, "SignatureDoesNotMatch"),
    EXPIRED_TOKEN(400, "ExpiredToken"),
    INVALID_REQUEST(400, "InvalidRequest"),
    /** Says that the bucket is in {@code eu-west-1}. */
    WRONG_REGION(301, "PermanentRedirect"),
    /** What AWS answers to one of two overlapping conditional writes. */
    CONFLICT(409, "ConditionalRequestConflict"),
    /** Answers a batch delete with 200, and an error for one key. Nothing is deleted. */
    DELETE_DENIED_FOR_A_KEY(200, "AccessDenied"),
    /** Likewise, with an error that may pass. */
    DELETE_FAILED_FOR_A_KEY(200, "InternalError"),
    /** Answers as a web server that is not S3 would, with a page. */
    NOT_S3(200, ""),
    /** Neither reads the body nor answers, until {@link S3Proxy#heal}. The server never sees the request. */
    STALL,
    /** Keeps the request back until {@link S3Proxy#heal}, and then passes it on. */
    HOLD,
    /** The request takes effect, and the connection closes in place of the response. */
    LOST_RESPONSE,
    /** The connection closes halfway through the response's body. */
    CUT_BODY,
    /** Flips a bit in the middle of the request's body. */
    FLIP_UPLOAD,
    /** Flips a bit in the middle of the response's body. */
    FLIP_DOWNLOAD,
    /** Strips {@code If-Match} and {@code If-None-Match}. */
    IGNORE_CONDITIONS,
    /** Strips {@code Range}. */
    IGNORE_RANGE;

    /** Of the response that the proxy makes up, or 0 if it makes up none. */
    final int status;

    final String code;

    S3Fault() {
        this(0, "");
    }

    S3Fault(int status, String code) {
        this.status = status;
        this.code = code;
    }

    String body(String echo) {
        String error = "<Code>" + code + "</Code><Message>Refused, for " + echo + "</Message>";
        return switch (this) {
            case NOT_S3 -> "<html><body>Welcome</body></html>";
            case DELETE_DENIED_FOR_A_KEY, DELETE_FAILED_FOR_A_KEY ->
                "<DeleteResult><Error><Key>some-key</Key>" + error + "</Error></DeleteResult>";
            default -> "<Error>" + error + "</Error>";
        };
    }
}
