package io.backspool.clusterstate.internal;

import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Collects the failures of a batched call, and words them in one sentence for each cause, with no secret in it. */
final class Failures {
    private static final int TIMEOUT_MILLIS = 15_000;

    private final ClientSettings settings;
    private final String action;
    private final String noun;
    private final Map<Object, Cause> causes = new LinkedHashMap<>();

    private record Cause(String reason, List<Object> names) {}

    /** Failures that read "Cannot ACTION the NOUNs a, b: ...". */
    Failures(ClientSettings settings, String action, String noun) {
        this.settings = settings;
        this.action = action;
        this.noun = noun;
    }

    /** How long a call may retry before its keys count as failed, or null to leave that to the user's setting. */
    static @Nullable Integer timeoutMillis(ClientSettings settings) {
        return settings.has("default.api.timeout.ms") ? null : TIMEOUT_MILLIS;
    }

    /** Waits for an answer. If it is a failure, that is noted and the result is null. */
    <T> @Nullable T await(Object name, Future<T> answer) throws InterruptedIOException {
        Throwable failure = ClusterConnection.failureOf(answer);
        if (failure != null) {
            add(name, failure);
            return null;
        }
        try {
            return answer.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException("The answer has come already.", e);
        }
    }

    void add(Object name, Throwable failure) {
        causes.computeIfAbsent(failure.getClass(), type -> new Cause(reason(settings, failure), new ArrayList<>()))
                .names()
                .add(name);
    }

    void add(Object name, String reason) {
        causes.computeIfAbsent(reason, key -> new Cause(reason, new ArrayList<>()))
                .names()
                .add(name);
    }

    /** A timeout's own message has call IDs and deadlines, and so is new each time. */
    static String reason(ClientSettings settings, Throwable failure) {
        return failure instanceof TimeoutException
                ? "no answer came in time. A broker may be down, or still loading."
                : settings.explain(failure);
    }

    List<String> sentences() {
        return causes.values().stream()
                .map(cause -> "Cannot " + action + " " + Names.some(noun, cause.names()) + ": " + cause.reason())
                .toList();
    }
}
