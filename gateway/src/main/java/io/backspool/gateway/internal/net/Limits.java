package io.backspool.gateway.internal.net;

import io.netty.util.internal.PlatformDependent;
import java.time.Duration;

/**
 * What all clients together may take of a gateway.
 *
 * @param messageBytes heap for requests on their way in, and responses on their way out
 * @param recordBytes direct memory for the records of fetch responses, and so the largest batch that can be served
 * @param idle how long a connection may go without sending a whole request, or without reading its response
 * @param login how long the TLS handshake and the login may take
 * @param stall how long a client may keep the gateway waiting while others want its memory or its connection's place
 */
public record Limits(
        int connections, long messageBytes, long recordBytes, Duration idle, Duration login, Duration stall) {
    /** Has room for a producer's request of the usual 1 MiB, which so gets its refusal. */
    static final int REQUEST_BYTES = 4 << 20;

    static final int REQUEST_BYTES_BEFORE_LOGIN = 8 << 10;

    /** A connection's own buffers, with TLS, take about a third of this. */
    private static final int MEMORY_PER_CONNECTION = 256 << 10;

    /** The limits that this JVM's heap and direct memory allow. */
    public static Limits ofThisJvm() {
        long heap = Runtime.getRuntime().maxMemory();
        long direct = PlatformDependent.maxDirectMemory();
        return new Limits(
                (int) Math.min(Math.min(heap, direct) / MEMORY_PER_CONNECTION, 10_000),
                Math.min(heap / 8, 256 << 20),
                Math.min(direct / 8 * 5, 1 << 30),
                Duration.ofMinutes(10),
                Duration.ofSeconds(10),
                Duration.ofSeconds(2));
    }
}
