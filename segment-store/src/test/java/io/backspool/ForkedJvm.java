package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A test's {@code main} in a JVM of its own, with its own heap and limit on open files. */
final class ForkedJvm implements AutoCloseable {
    private final Process process;
    private final Path out;
    private final Path errors;

    private ForkedJvm(Process process, Path out, Path errors) {
        this.process = process;
        this.out = out;
        this.errors = errors;
    }

    /** What the JVM may use. */
    record Limits(String heap, int openFiles) {}

    /** Runs to a successful end, and returns what was printed. */
    static String run(Path scratch, Limits limits, Class<?> main, Object... args)
            throws IOException, InterruptedException {
        try (ForkedJvm jvm = start(scratch, limits, main, args)) {
            return jvm.finish();
        }
    }

    static ForkedJvm start(Path scratch, Limits limits, Class<?> main, Object... args) throws IOException {
        List<String> command = new ArrayList<>();
        if (Files.isExecutable(Path.of("/bin/sh"))) {
            // This sets the hard limit too, which the JVM would otherwise raise the soft one to.
            command.addAll(List.of("/bin/sh", "-c", "ulimit -n " + limits.openFiles() + " && exec \"$@\"", "sh"));
        }
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + limits.heap(),
                // A scaled-down run is too short to repay the optimizing compiler.
                "-XX:TieredStopAtLevel=" + (Boolean.getBoolean("backspool.full") ? 4 : 1),
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:ErrorFile=" + scratch.resolve("crash-%p.log"),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        Stream.of(args).map(Object::toString).forEach(command::add);
        Path out = Files.createTempFile(scratch, "out", ".txt");
        Path errors = Files.createTempFile(scratch, "errors", ".txt");
        Process process = new ProcessBuilder(command)
                .redirectOutput(out.toFile())
                .redirectError(errors.toFile())
                .start();
        return new ForkedJvm(process, out, errors);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for a successful end, and returns what was printed. */
    String finish() throws IOException, InterruptedException {
        assertThat(process.waitFor(30, TimeUnit.MINUTES)).as("the JVM ends").isTrue();
        String printed = Files.readString(out).strip();
        assertThat(process.exitValue())
                .as("%s%n%s", printed, Files.readString(errors))
                .isZero();
        return printed;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
