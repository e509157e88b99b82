package io.backspool.examples;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The command line's zip, unpacked and run as a user does. */
public final class InstalledCli {
    private final Path dir;
    private final Path home;
    private final Map<String, String> environment;

    /** How a command ended. */
    public record Run(int exitCode, String out, String err) {}

    /** Unpacks it under {@code dir}, which is also where its commands run. */
    public InstalledCli(Path dir) throws IOException {
        this(dir, Map.of());
    }

    /** As {@link #InstalledCli(Path)}, with further variables for its commands. */
    public InstalledCli(Path dir, Map<String, String> environment) throws IOException {
        this.dir = dir;
        this.environment = Map.copyOf(environment);
        try (FileSystem zip = FileSystems.newFileSystem(Path.of(System.getProperty("cli.zip")));
                Stream<Path> top = Files.list(zip.getPath("/"))) {
            home = copy(top.findFirst().orElseThrow(), dir.resolve("cli"));
        }
    }

    /** Copies a directory with all that it holds. */
    public static Path copy(Path from, Path to) throws IOException {
        try (Stream<Path> entries = Files.walk(from)) {
            for (Path entry : entries.toList()) {
                Files.copy(entry, to.resolve(from.relativize(entry).toString()));
            }
        }
        return to;
    }

    /** The directory of its jars. */
    public Path lib() {
        return home.resolve("lib");
    }

    /** Runs a command whose arguments are separated by spaces. */
    public Run run(String args) throws IOException, InterruptedException {
        return run("", args);
    }

    /** As {@link #run(String)}, with a {@code CLASSPATH}. */
    public Run run(String classPath, String args) throws IOException, InterruptedException {
        ProcessBuilder command = new ProcessBuilder(
                        "bash", home.resolve("bin/backspool").toString())
                .directory(dir.toFile())
                .redirectOutput(dir.resolve("out").toFile())
                .redirectError(dir.resolve("err").toFile());
        command.command().addAll(List.of(args.split(" ")));
        command.environment().putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "CLASSPATH", classPath));
        command.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        command.environment().putAll(environment);
        int exitCode = command.start().waitFor();
        return new Run(exitCode, Files.readString(dir.resolve("out")), Files.readString(dir.resolve("err")));
    }
}
