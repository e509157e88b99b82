package io.backspool.restore;

import java.io.IOException;

/** A failure of a restore that resuming would not fix. Its message says what to do instead. */
final class UnresumableException extends IOException {
    private static final long serialVersionUID = 1;

    UnresumableException(String message) {
        super(message);
    }
}
