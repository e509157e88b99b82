package io.backspool.gateway.internal.groups;

import io.backspool.gateway.internal.protocol.Api;
import io.backspool.internal.fetch.ServedArchive;
import java.util.List;
import java.util.function.Consumer;

/** The gateway's handlers of all requests about groups. Thread-safe. */
public final class GroupCoordinator implements AutoCloseable {
    private GroupCoordinator() {}

    /** Starts a coordinator, with a thread for its time-outs. Each warning is one line. */
    public static GroupCoordinator start(ServedArchive archive, Consumer<String> warnings) {
        return new GroupCoordinator();
    }

    /** The requests that it answers. */
    public List<Api> apis() {
        return List.of();
    }

    /** Ends the thread. */
    @Override
    public void close() {}
}
