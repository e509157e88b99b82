package io.backspool.gateway.internal.groups;

import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.Request;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.backspool.internal.fetch.ServedArchive;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;

/** The gateway's handlers of all requests about groups, with the thread that times members out. Thread-safe. */
public final class GroupCoordinator implements AutoCloseable {
    private static final long TICK_MS = 100;

    private final ScheduledThreadPoolExecutor thread;
    private final GroupTable groups;
    private final OffsetHandlers offsets;
    private final ThrottledWarnings warnings;

    private GroupCoordinator(ServedArchive archive, ThreadFactory threads, ThrottledWarnings warnings) {
        this.thread = new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
        long origin = System.nanoTime();
        this.groups = new GroupTable(
                GroupLimits.DEFAULT, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - origin), thread, warnings);
        this.offsets = new OffsetHandlers(groups, archive, warnings);
        this.warnings = warnings;
    }

    /** Starts a coordinator, with a thread for its time-outs. */
    public static GroupCoordinator start(ServedArchive archive, ThreadFactory threads, ThrottledWarnings warnings) {
        GroupCoordinator coordinator = new GroupCoordinator(archive, threads, warnings);
        coordinator.scheduleTick();
        return coordinator;
    }

    /** The requests that it answers. Version 10 of OffsetCommit and OffsetFetch would name topics by ID. */
    public List<Api> apis() {
        GroupHandlers handlers = new GroupHandlers(groups);
        return List.of(
                immediate(ApiKeys.FIND_COORDINATOR, 0, 6, GroupHandlers::findCoordinator),
                new Api(ApiKeys.JOIN_GROUP, 0, 9, handlers::join),
                new Api(ApiKeys.SYNC_GROUP, 0, 5, request -> groups.sync((SyncGroupRequestData) request.body())),
                immediate(ApiKeys.HEARTBEAT, 0, 4, handlers::heartbeat),
                immediate(ApiKeys.LEAVE_GROUP, 0, 5, handlers::leave),
                immediate(
                        ApiKeys.OFFSET_COMMIT,
                        2,
                        9,
                        request -> offsets.commit((OffsetCommitRequestData) request.body())),
                immediate(
                        ApiKeys.OFFSET_FETCH,
                        1,
                        9,
                        request -> offsets.fetch((OffsetFetchRequestData) request.body(), request.version())),
                immediate(ApiKeys.LIST_GROUPS, 0, 5, handlers::list),
                immediate(ApiKeys.DESCRIBE_GROUPS, 0, 6, handlers::describe),
                immediate(ApiKeys.DELETE_GROUPS, 0, 2, handlers::delete));
    }

    private static Api immediate(ApiKeys key, int minVersion, int maxVersion, Function<Request, ApiMessage> answer) {
        return new Api(
                key, minVersion, maxVersion, request -> CompletableFuture.completedFuture(answer.apply(request)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failure.
    private void scheduleTick() {
        thread.schedule(this::tick, TICK_MS, TimeUnit.MILLISECONDS);
    }

    /** A periodic task would end unseen at its first failure, and dead members would then keep their partitions. */
    private void tick() {
        try {
            groups.expire();
        } catch (RuntimeException e) {
            warnings.warn("group-time-outs", "Checking the groups for dead members failed: " + e);
        } finally {
            scheduleTick();
        }
    }

    /** Ends the thread. Requests that wait get no answer. */
    @Override
    public void close() {
        thread.shutdownNow();
    }
}
