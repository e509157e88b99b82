package io.backspool.examples.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code backspool serve} from the command line's zip, on a free port of loopback. */
final class ServeProcess implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile(" at (\\S+), read-only");

    private final Path log;
    private final Process process;

    ServeProcess(Path launcher, Path store, String... selection) throws IOException {
        log = Files.createTempFile(store.getParent(), "serve", ".log");
        ProcessBuilder command = new ProcessBuilder(
                        "bash", launcher.toString(), "serve", "--store", store.toString(), "--listen", "127.0.0.1:0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.command().addAll(List.of(selection));
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        process = command.start();
    }

    /** Unpacks the zip into an empty directory, and returns its launcher. */
    static Path install(Path dir) throws IOException, InterruptedException {
        String jar = Path.of(System.getProperty("java.home"), "bin", "jar").toString();
        Process unpack = new ProcessBuilder(jar, "xf", System.getProperty("cli.zip"))
                .directory(dir.toFile())
                .start();
        assertThat(unpack.waitFor()).isZero();
        try (Stream<Path> top = Files.list(dir)) {
            return top.findFirst().orElseThrow().resolve("bin/backspool");
        }
    }

    /** Waits until it listens. */
    String address() throws IOException, InterruptedException {
        while (true) {
            Matcher address = ADDRESS.matcher(output());
            if (address.find()) {
                return address.group(1);
            }
            assertThat(process.isAlive()).as(output()).isTrue();
            Thread.sleep(50);
        }
    }

    String output() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
