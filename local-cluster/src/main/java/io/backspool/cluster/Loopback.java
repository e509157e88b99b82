package io.backspool.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Addresses for listeners that no other machine can reach. */
final class Loopback {
    static final String HOST = "127.0.0.1";

    // A port stays free until its server has started, so the kernel may offer it twice.
    private static final Set<Integer> TAKEN = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    /** A {@code host:port} on which nothing listens now. */
    @SuppressWarnings("AddressSelection") // The servers bind this very address, whichever IP version the JVM prefers.
    static String freeAddress() throws IOException {
        while (true) {
            try (ServerSocket socket = new ServerSocket()) {
                socket.bind(new InetSocketAddress(HOST, 0));
                if (TAKEN.add(socket.getLocalPort())) {
                    return HOST + ":" + socket.getLocalPort();
                }
            }
        }
    }
}
