package io.backspool.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A forked process and its log. Every failure to wait for it quotes the end of that log. */
final class ChildProcess implements AutoCloseable {
    /** Generous, because it is only reached when something is broken. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final int TAIL_LINES = 40;
    private static final long POLL_MILLIS = 100;

    private final String name;
    private final Process process;
    private final Path log;

    ChildProcess(String name, Process process, Path log) {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    long pid() {
        return process.pid();
    }

    /** Waits until the condition holds, and fails at once if the process ends first. */
    void await(String goal, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (exitsWithin(POLL_MILLIS)) {
                throw failure("exited with code " + process.exitValue() + " before it could " + goal);
            }
            if (System.nanoTime() - deadline > 0) {
                throw failure("did not " + goal + " within " + PATIENCE.toSeconds() + " s");
            }
        }
    }

    int awaitExit() {
        if (!exitsWithin(PATIENCE.toMillis())) {
            throw failure("did not exit within " + PATIENCE.toSeconds() + " s");
        }
        return process.exitValue();
    }

    /** Sends SIGTERM, and waits for the orderly shutdown. */
    void stop() {
        // Process.destroy would also close standard input, and the tether would cut the shutdown short.
        process.toHandle().destroy();
        awaitExit();
    }

    /** Sends a signal that Java has no call for. */
    void signal(String signal) throws IOException {
        // The shell's own kill is there even where no program of that name is.
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + signal + " " + pid()).start();
        if (new ChildProcess("signal", kill, log).awaitExit() != 0) {
            throw failure("did not take SIG" + signal);
        }
    }

    /** Sends SIGKILL, and waits until the process is gone. */
    @Override
    public void close() {
        process.destroyForcibly();
        // Not onExit, which needs a thread of the common pool. On two cores a caller may hold the only one.
        while (process.isAlive()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }

    ClusterException failure(String what) {
        List<String> lines = text(log).lines().toList();
        String tail = String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
        return new ClusterException("The " + name + " " + what + ".\nThe end of " + log + ":\n" + tail);
    }

    /** A child's output, which need not be valid UTF-8. */
    static String text(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean exitsWithin(long millis) {
        try {
            return process.waitFor(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw ClusterException.interrupted(e);
        }
    }
}
