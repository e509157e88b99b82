package io.backspool.bench;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Heap bytes that append and the visitor scan allocate, on all threads, divided by the number of records. */
final class AllocationSuite implements Suite {
    /** No object is smaller than 16 bytes, so less than one for each record is what buffers and batches take. */
    private static final int LIMIT_BYTES = 1;

    private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    @Override
    public void run(Lab lab) throws IOException {
        Workload workload = Workload.ofJsonValues(lab.scaled(1_000_000));
        long digest = workload.digest(0, Long.MAX_VALUE);
        for (String codec : List.of("none", "zstd")) {
            Samples append = new Samples();
            Samples scan = new Samples();
            for (int round = 0; round <= lab.rounds(); round++) {
                try (Contestant log = new BackspoolLog(lab.emptyDirectory(), codec)) {
                    double appended = allocated(workload.records(), () -> log.append(workload));
                    double scanned = allocated(digest, () -> log.read(0, Long.MAX_VALUE));
                    // The first round loads classes.
                    if (round > 0) {
                        append.add(appended / workload.records());
                        scan.add(scanned / workload.records());
                    }
                }
            }
            report(lab, "append, " + codec, append);
            report(lab, "visitor scan, " + codec, scan);
        }
    }

    private static void report(Lab lab, String measure, Samples bytes) {
        lab.judge(measure, "B/record", bytes.toString(), "", "< " + LIMIT_BYTES, bytes.median() < LIMIT_BYTES);
    }

    private double allocated(long rightAnswer, Costs.Work work) throws IOException {
        Map<Long, Long> before = allocatedByThread();
        Lab.check("The answer", work.run(), rightAnswer);
        return (double) allocatedByThread().entrySet().stream()
                .mapToLong(thread -> Math.max(0, thread.getValue() - before.getOrDefault(thread.getKey(), 0L)))
                .sum();
    }

    private Map<Long, Long> allocatedByThread() {
        return Arrays.stream(threads.getAllThreadIds())
                .boxed()
                .collect(Collectors.toMap(id -> id, id -> threads.getThreadAllocatedBytes(id)));
    }
}
