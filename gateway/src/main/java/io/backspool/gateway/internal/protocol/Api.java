package io.backspool.gateway.internal.protocol;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;

/** One kind of request that the gateway advertises, with its versions and its handler. */
public record Api(ApiKeys key, int minVersion, int maxVersion, Handler handler) {
    /** Answers requests of one kind. */
    @FunctionalInterface
    public interface Handler {
        /**
         * The body of the response. This runs on a worker thread, and so may read files, but it must not wait: an answer
         * that comes later completes the future then. The future is cancelled if the connection closes first. One
         * that fails with Kafka's {@code DisconnectException} closes the connection, with its message as the reason.
         */
        CompletableFuture<? extends ApiMessage> handle(Request request);
    }
}
