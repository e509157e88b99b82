package io.backspool.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** {@code backspool serve} from the release's zip, which {@link ServeSuite} starts and stops again and again. */
final class PackagedServer implements AutoCloseable {
    private final Path home;
    private final Path store;
    private final Path log;
    private final String address;
    private final List<Process> running = new ArrayList<>();

    /** Unpacks the zip that the checkout has built, and starts nothing. */
    PackagedServer(Path checkout, Path home, Path store) throws IOException {
        this.home = home;
        this.store = store;
        log = home.resolve("output");
        try (DirectoryStream<Path> zips = Files.newDirectoryStream(checkout.resolve("cli/target"), "backspool-*.zip");
                FileSystem zip = FileSystems.newFileSystem(zips.iterator().next());
                Stream<Path> entries = Files.walk(zip.getPath("/"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path file = home.resolve(entry.subpath(1, entry.getNameCount()).toString());
                Files.createDirectories(file.getParent());
                Files.copy(entry, file);
            }
        }
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + free.getLocalPort();
        }
    }

    String address() {
        return address;
    }

    /** Writes the class archive, which all later starts use. */
    void warmUp() throws IOException, InterruptedException {
        if (script("backspool-warm-up", List.of()).start().waitFor() != 0) {
            throw new IllegalStateException("The warm-up failed: " + Files.readString(log));
        }
    }

    /** Returns at once, before it listens. */
    void start(String javaOptions) throws IOException {
        ProcessBuilder builder =
                script("backspool", List.of("serve", "--store", store.toString(), "--listen", address));
        builder.environment().put("JAVA_OPTS", javaOptions);
        running.add(builder.start());
    }

    private ProcessBuilder script(String name, List<String> args) {
        List<String> command = new ArrayList<>(
                List.of("bash", home.resolve("bin").resolve(name).toString()));
        command.addAll(args);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().keySet().removeAll(Set.of("CLASSPATH", "BACKSPOOL_CACHE"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return builder;
    }

    /** The most memory that the process has had resident, where Linux tells it. */
    String peakMemory() throws IOException {
        Path status = Path.of("/proc", Long.toString(running.get(0).pid()), "status");
        return (Files.exists(status) ? Files.readAllLines(status) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("VmHWM:"))
                        .map(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024 + " MiB")
                        .findFirst()
                        .orElse("NOT MEASURED");
    }

    /** Ends the process, and throws if it had ended by itself or run out of memory. */
    void stop() throws IOException {
        boolean alive = running.stream().allMatch(Process::isAlive);
        close();
        String output = Files.readString(log);
        if (!alive || output.contains("OutOfMemoryError")) {
            throw new IllegalStateException("The server failed: " + output);
        }
    }

    @Override
    public void close() {
        running.forEach(process -> process.destroyForcibly().onExit().join());
        running.clear();
    }
}
