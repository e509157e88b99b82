package io.backspool.internal.upload;

import java.io.IOException;

/** The catalog or the store has changed under an upload, which then starts again from what they hold now. */
final class StaleViewException extends IOException {
    private static final long serialVersionUID = 1;

    StaleViewException(String message) {
        super(message);
    }
}
