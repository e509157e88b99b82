package io.backspool.gateway.internal.net;

import io.backspool.text.internal.HumanFormat;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The open connections, which it holds to the {@link Limits} by closing those that keep the gateway waiting. That loses
 * nothing: a client connects again and repeats its request. It belongs to the event loop.
 */
final class ConnectionTable {
    /** So much heap a connection may hold without being charged, since the number of connections is limited. */
    private static final int UNCHARGED_BYTES = 16 << 10;

    /** With the usual stall, this outlasts the 30 seconds after which a client gives its request up. */
    private static final int MAX_STALLS = 16;

    private static final long STALL_REMEMBERED_NANOS = Duration.ofMinutes(10).toNanos();

    private final Limits limits;

    /** For each, how long it may leave records unread while others want their memory. */
    private final Map<Connection, Duration> open = new HashMap<>();

    /**
     * The last stall of each host. A client that comes back after one was only slow, and gets twice the time. Otherwise
     * slow clients would take the memory for a large batch from each other in turn, and none would get past it.
     */
    private final Map<String, Stall> stalls = new HashMap<>();

    /** In the order in which they came to be charged. */
    private final Map<Connection, Long> charges = new LinkedHashMap<>();

    private long chargedBytes;

    private record Stall(long closedAt, Duration nextPatience) {}

    ConnectionTable(Limits limits) {
        this.limits = limits;
    }

    /** Lets a new connection in, if need be in the place of one that is silent, or else closes it. */
    void add(Connection connection) {
        if (open.size() >= limits.connections()) {
            String full = "the limit of " + HumanFormat.count(limits.connections(), "connection") + " is reached";
            Optional<Connection> silent = mostSilent(System.nanoTime());
            if (silent.isEmpty()) {
                connection.close("full", full + ". More memory raises it, as with JAVA_OPTS=-Xmx2g.");
                return;
            }
            silent.get().close("displaced", full + ", and this one was silent.");
        }
        Stall last = stalls.get(connection.host());
        open.put(connection, last == null ? limits.stall() : last.nextPatience);
    }

    private Optional<Connection> mostSilent(long now) {
        long stall = limits.stall().toNanos();
        return open.keySet().stream()
                .filter(each -> (each.isAdmitted() ? each.waitedNanos(now) : each.ageNanos(now)) >= stall)
                .max(Comparator.comparing((Connection each) -> !each.isAdmitted())
                        .thenComparingLong(each -> each.waitedNanos(now)));
    }

    void remove(Connection connection) {
        open.remove(connection);
        charge(connection, 0);
    }

    /**
     * Records the heap that a connection holds now. Beyond the limit others lose theirs: first those that keep the gateway
     * waiting, and of those the one that has held it longest.
     */
    void charge(Connection connection, long heapBytes) {
        boolean charged = heapBytes > UNCHARGED_BYTES;
        Long before = charged ? charges.put(connection, heapBytes) : charges.remove(connection);
        chargedBytes += (charged ? heapBytes : 0) - (before == null ? 0 : before);
        while (charged && chargedBytes > limits.messageBytes() && charges.size() > 1) {
            long now = System.nanoTime();
            // Among equals, min keeps the first.
            charges.keySet().stream()
                    .filter(each -> !each.equals(connection))
                    .min(Comparator.comparing(each -> each.waitedNanos(now) == 0))
                    .orElseThrow()
                    .close(
                            "heap",
                            "unfinished requests and unread responses fill their "
                                    + HumanFormat.size(limits.messageBytes()) + " of memory.");
        }
    }

    /** Closes the connections whose time is up. */
    void sweep() {
        long now = System.nanoTime();
        stalls.values().removeIf(stall -> now - stall.closedAt > STALL_REMEMBERED_NANOS);
        for (Connection each : List.copyOf(open.keySet())) {
            Duration patience = open.getOrDefault(each, limits.stall());
            long waited = each.waitedNanos(now);
            if (!each.isAdmitted() && each.ageNanos(now) > limits.login().toNanos()) {
                each.close(
                        "slow-login",
                        "it did not finish the TLS handshake or the login in " + HumanFormat.duration(limits.login())
                                + ".");
            } else if (waited > patience.toNanos() && each.holdsWantedMemory()) {
                rememberStall(each.host(), patience, now);
                each.close("stalled", "it does not read its records, and other consumers need their memory.");
            } else if (waited > limits.idle().toNanos()) {
                each.close();
            }
        }
    }

    private void rememberStall(String host, Duration patience, long now) {
        Duration next =
                Collections.min(List.of(patience.multipliedBy(2), limits.stall().multipliedBy(MAX_STALLS)));
        stalls.merge(
                host, new Stall(now, next), (last, latest) -> last.nextPatience.compareTo(next) > 0 ? last : latest);
    }

    void closeAll() {
        List.copyOf(open.keySet()).forEach(Connection::close);
    }
}
