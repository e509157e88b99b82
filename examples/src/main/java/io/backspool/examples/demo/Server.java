package io.backspool.examples.demo;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The checkout's {@code backspool serve}, which the demo runs as a process of its own on a free port of loopback. */
final class Server implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile(" at (\\S+), read-only");
    /** Runs a command until standard input closes, which it does however the demo ends. */
    private static final String TETHER = "trap '' INT; \"$@\" & exec >/dev/null 2>&1; read -r _; kill $!; wait";

    private final Process process;

    Server(Path checkout, List<String> selection) throws IOException {
        // Not bin/backspool, which might build again what the demo's own build has just made.
        Path launcher = checkout.resolve("cli/src/main/dist/bin/backspool");
        Path target = checkout.resolve("cli/target");
        List<String> command = new ArrayList<>(List.of("bash", "-c", TETHER, "tether", launcher.toString()));
        command.addAll(List.of("serve", "--listen", "127.0.0.1:0"));
        command.addAll(selection);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("CLASSPATH", target + "/backspool-cli.jar" + File.pathSeparator + target + "/lib/*");
        process = builder.start();
    }

    /** Waits until it listens, and returns its address. */
    String awaitAddress() throws IOException {
        BufferedReader output = process.inputReader();
        StringBuilder said = new StringBuilder();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            Matcher address = ADDRESS.matcher(line);
            if (address.find()) {
                return address.group(1);
            }
            said.append('\n').append(line);
        }
        throw new IOException("backspool serve ended before it listened:" + said);
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        // Unlike waitFor, this also waits after Ctrl-C has interrupted the thread.
        process.onExit().join();
    }
}
