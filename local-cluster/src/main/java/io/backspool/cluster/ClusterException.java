package io.backspool.cluster;

/** A forked process or a request to it failed, or did not finish in time. */
public final class ClusterException extends RuntimeException {
    ClusterException(String message) {
        super(message);
    }

    ClusterException(String message, Throwable cause) {
        super(message, cause);
    }

    static ClusterException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new ClusterException("Interrupted while waiting for the cluster.", cause);
    }
}
