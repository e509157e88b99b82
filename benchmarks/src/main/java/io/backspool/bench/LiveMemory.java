package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.io.IoCallable;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.IoTask;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Weighs the live heap, by collecting all garbage again and again while some work runs. */
final class LiveMemory {
    /** The time between weighings doubles up to this, so that short work is seen and long work gets on. */
    private static final int MAX_PAUSE_MILLIS = 64;

    /** Another JVM's heap takes most of a second to weigh. */
    private static final int OTHERS_PAUSE_MILLIS = 2000;

    private static final double MEBIBYTE = 1 << 20;

    private LiveMemory() {}

    /** The most that the live heap was seen to hold above what it held before the work. */
    static double peakMebibytes(IoRunnable work) throws IOException, InterruptedException {
        long before = liveBytes();
        long peak = peak(LiveMemory::liveBytes, MAX_PAUSE_MILLIS, () -> {
            work.run();
            return true;
        });
        return Math.max(0, peak - before) / MEBIBYTE;
    }

    /** The most that another JVM's live heap was seen to hold in all. */
    static double peakMebibytesOf(long pid, Callable<?> work) throws IOException, InterruptedException {
        return peak(() -> liveBytesOf(pid), OTHERS_PAUSE_MILLIS, work) / MEBIBYTE;
    }

    private static long peak(IoCallable<Long> scales, int maxPauseMillis, Callable<?> work)
            throws IOException, InterruptedException {
        long peak = 0;
        FutureTask<?> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "weighed-work");
        thread.start();
        for (int pause = 1; thread.isAlive(); pause = Math.min(2 * pause, maxPauseMillis)) {
            thread.join(pause);
            peak = Math.max(peak, scales.call());
        }
        IoTask.await(task);
        return peak;
    }

    /** A histogram collects all garbage first, and its last word is the sum of the bytes. */
    private static long liveBytesOf(long pid) throws IOException {
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        Process process = new ProcessBuilder(jcmd.toString(), Long.toString(pid), "GC.class_histogram")
                .redirectErrorStream(true)
                .start();
        try (InputStream output = process.getInputStream()) {
            String histogram = new String(output.readAllBytes(), UTF_8).strip();
            return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
        }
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
