package io.backspool.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** What suites share: the size of the run, a directory to work in, and the table of results. */
final class Lab implements Closeable {
    private static final String ROW = "| %-52s | %-10s | %-24s | %-40s | %6s | %-13s |%n";

    private final Path checkout;
    private final double scale;
    private final int rounds;
    private final PrintStream out;
    private final Path work = Files.createTempDirectory("backspool-bench");

    Lab(Path checkout, double scale, int rounds, PrintStream out) throws IOException {
        this.checkout = checkout;
        this.scale = scale;
        this.rounds = rounds;
        this.out = out;
    }

    Path checkout() {
        return checkout;
    }

    int rounds() {
        return rounds;
    }

    int scaled(int fullSize) {
        return (int) Math.max(1, Math.round(fullSize * scale));
    }

    /** The work directory, without the last contestant's files: their writeback would slow the next one. */
    Path emptyDirectory() throws IOException {
        close();
        return Files.createDirectory(work);
    }

    void heading(String suite) {
        out.printf("%n" + ROW, suite, "Unit", "Backspool", "Peer", "Ratio", "Target");
        out.println("|---|---|---|---|--:|---|");
    }

    /** Reports two costs. The ratio says how many times as fast Backspool is. A target of NaN is none. */
    void compare(String measure, String unit, Samples ours, String peer, Samples theirs, double target) {
        double ratio = theirs.median() / ours.median();
        String verdict = Double.isNaN(target) ? "" : Samples.format(target) + (ratio >= target ? " met" : " MISSED");
        out.printf(ROW, measure, unit, ours, peer + " " + theirs, Samples.format(ratio), verdict);
    }

    void fact(String measure, String value) {
        out.printf(ROW, measure, "", value, "", "", "");
    }

    /** Stops the run if a contestant's answer is wrong. */
    static void check(String what, long actual, long expected) {
        if (actual != expected) {
            throw new IllegalStateException(what + " is " + actual + ", but should be " + expected);
        }
    }

    @Override
    public void close() throws IOException {
        remove(work);
    }

    static void remove(Path directory) throws IOException {
        if (Files.exists(directory)) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }
}
