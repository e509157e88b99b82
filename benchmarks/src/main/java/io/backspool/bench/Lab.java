package io.backspool.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** What suites share: the size of the run, a directory to work in, and the table of results. */
final class Lab implements Closeable {
    private static final String ROW = "| %-52s | %-10s | %-24s | %-40s | %6s | %-13s |%n";

    private static final int REMOVAL_ATTEMPTS = 20;

    private final Path checkout;
    private final double scale;
    private final int rounds;
    private final PrintStream out;
    private final Path home = Files.createTempDirectory("backspool-bench");
    private final Thread onExit = new Thread(this::abandon, "lab-cleanup");

    Lab(Path checkout, double scale, int rounds, PrintStream out) throws IOException {
        this.checkout = checkout;
        this.scale = scale;
        this.rounds = rounds;
        this.out = out;
        Runtime.getRuntime().addShutdownHook(onExit);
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
        Path work = home.resolve("work");
        remove(work);
        return Files.createDirectory(work);
    }

    void heading(String suite) {
        out.printf("%n" + ROW, suite, "Unit", "Backspool", "Peer", "Ratio", "Target");
        out.println("|---|---|---|---|--:|---|");
    }

    /** Reports two costs. The ratio says how many times as fast Backspool is. A target of NaN is none. */
    void compare(String measure, String unit, Samples ours, String peer, Samples theirs, double target) {
        double ratio = theirs.median() / ours.median();
        String verdict = Double.isNaN(target) ? "" : verdict(Samples.format(target), ratio >= target);
        out.printf(ROW, measure, unit, ours, peer + " " + theirs, Samples.format(ratio), verdict);
    }

    /** Reports a figure whose target is not a ratio. */
    void judge(String measure, String unit, String value, String peer, String target, boolean met) {
        out.printf(ROW, measure, unit, value, peer, "", verdict(target, met));
    }

    private static String verdict(String target, boolean met) {
        return target + (met ? " met" : " MISSED");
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
        remove(home);
        try {
            Runtime.getRuntime().removeShutdownHook(onExit);
        } catch (IllegalStateException exiting) {
            // The hook is running already.
        }
    }

    /** Cleans up after Ctrl-C. The suite runs on meanwhile, and may add a file to a directory that is being removed. */
    private void abandon() {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        for (int attempt = 1; Files.exists(home) && attempt <= REMOVAL_ATTEMPTS; attempt++) {
            try {
                remove(home);
            } catch (IOException | UncheckedIOException e) {
                if (attempt == REMOVAL_ATTEMPTS) {
                    System.err.println("Cannot remove " + home + ": " + e);
                }
            }
        }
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
