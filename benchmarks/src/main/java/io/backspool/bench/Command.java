package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The {@code backspool} command, as a process of its own. */
record Command(List<String> launcher) {
    /** The checkout's script, once it has built what it needs, which must not be timed. */
    static Command ofCheckout(Lab lab) throws IOException, InterruptedException {
        Command command =
                new Command(List.of(lab.checkout().resolve("bin/backspool").toString()));
        command.seconds(lab.emptyDirectory().resolve("version"), "--version");
        return command;
    }

    /** How a suite comes by the command. */
    @FunctionalInterface
    interface Source {
        Command in(Lab lab) throws IOException, InterruptedException;
    }

    /** Runs it to a successful end. */
    double seconds(Path output, String... args) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(args));
        long start = System.nanoTime();
        Process process =
                new ProcessBuilder(command).redirectOutput(output.toFile()).start();
        String messages = new String(process.getErrorStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(command + " failed: " + messages);
        }
        return (System.nanoTime() - start) / 1e9;
    }
}
