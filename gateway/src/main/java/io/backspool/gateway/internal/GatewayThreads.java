package io.backspool.gateway.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** A gateway's threads. Their number is fixed, whatever the number of clients. */
final class GatewayThreads implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final List<Thread> started = new CopyOnWriteArrayList<>();
    private final ScheduledThreadPoolExecutor fetches = new ScheduledThreadPoolExecutor(
            Math.max(2, Math.min(8, Runtime.getRuntime().availableProcessors())), named("fetch"));
    private final ScheduledThreadPoolExecutor checks =
            new ScheduledThreadPoolExecutor(fetches.getCorePoolSize() / 2, named("check"));
    private final ExecutorService requests = Executors.newFixedThreadPool(2, named("request"));
    private final ExecutorService searches = Executors.newFixedThreadPool(2, named("search"));

    ThreadFactory named(String job) {
        return task -> {
            Thread thread = new Thread(task, "backspool-gateway-" + job);
            thread.setDaemon(true);
            started.add(thread);
            return thread;
        };
    }

    ScheduledExecutorService fetches() {
        return fetches;
    }

    ScheduledExecutorService checks() {
        return checks;
    }

    ExecutorService requests() {
        return requests;
    }

    ExecutorService searches() {
        return searches;
    }

    /** Waits for the work under way. An interrupt would close files that the archive shares with its other users. */
    @Override
    public void close() {
        checks.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        List.of(fetches, checks, requests, searches).forEach(ExecutorService::shutdown);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            for (Thread thread : started) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
