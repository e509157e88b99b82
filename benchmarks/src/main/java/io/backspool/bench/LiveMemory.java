package io.backspool.bench;

import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.IoTask;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.concurrent.FutureTask;

/** Weighs the live heap, by collecting all garbage again and again while some work runs. */
final class LiveMemory {
    /** The time between weighings doubles up to this, so that short work is seen and long work gets on. */
    private static final int MAX_PAUSE_MILLIS = 64;

    private static final double MEBIBYTE = 1 << 20;

    private LiveMemory() {}

    /** The most that the live heap was seen to hold above what it held before the work. */
    static double peakMebibytes(IoRunnable work) throws IOException, InterruptedException {
        long before = liveBytes();
        long peak = before;
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            work.run();
            return true;
        });
        Thread thread = new Thread(task, "weighed-work");
        thread.start();
        for (int pause = 1; thread.isAlive(); pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
            thread.join(pause);
            peak = Math.max(peak, liveBytes());
        }
        IoTask.await(task);
        return (peak - before) / MEBIBYTE;
    }

    private static long liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getCollectionUsage)
                .mapToLong(MemoryUsage::getUsed)
                .sum();
    }
}
