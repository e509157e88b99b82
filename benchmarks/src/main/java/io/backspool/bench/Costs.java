package io.backspool.bench;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** What one contestant's work on one workload costs, round by round. */
final class Costs {
    /** A scan is over so soon that one busy moment of the machine would decide it. */
    private static final int SCANS = 3;

    private final Workload workload;
    private final long wholeDigest;
    private final Map<String, Samples> samples = new HashMap<>();

    /** Work that returns its answer. */
    interface Work {
        long run() throws IOException;
    }

    Costs(Workload workload) {
        this.workload = workload;
        wholeDigest = workload.digest(0, Long.MAX_VALUE);
    }

    /** Times the append, without and with a final fsync, and then some scans. */
    void appendAndScan(Contestant log) throws IOException {
        double append = time("append", workload.records(), workload.records(), () -> log.append(workload));
        long start = System.nanoTime();
        log.sync();
        of("synced").add(append + (System.nanoTime() - start) / (double) workload.records());
        of("bytes").add(log.bytes() / (double) workload.records());
        for (int i = 0; i < SCANS; i++) {
            time("scan", workload.records(), wholeDigest, () -> log.read(0, Long.MAX_VALUE));
        }
    }

    /** Notes and returns the nanoseconds that some work takes, divided by {@code per}. */
    double time(String measure, double per, long rightAnswer, Work work) throws IOException {
        long start = System.nanoTime();
        long answer = work.run();
        double cost = (System.nanoTime() - start) / per;
        Lab.check("The answer of " + measure, answer, rightAnswer);
        of(measure).add(cost);
        return cost;
    }

    Samples of(String measure) {
        return samples.computeIfAbsent(measure, name -> new Samples());
    }

    /** Forgets the rounds so far, which only warmed the JIT. */
    void clear() {
        samples.clear();
    }
}
