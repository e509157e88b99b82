package io.backspool.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How to start a JVM that has Kafka's or S3Mock's jars on its class path, and nothing of the caller's. */
final class ChildJvm {
    private final Path bootDir;
    private final String classPath;
    private final List<String> options;
    private final Map<String, String> environment;

    /** The Kafka release that the project is built against. */
    static ChildJvm current(Path bootDir) throws IOException {
        return new ChildJvm(bootDir, "kafka.classpath", "log4j2.properties");
    }

    /** Kafka 3.9, with the jars of a broker and a worker, but not of the tools. */
    static ChildJvm kafka39(Path bootDir) throws IOException {
        return new ChildJvm(bootDir, "kafka-3.9.classpath", "log4j.properties");
    }

    /** S3Mock, with the classes of {@code local-cluster-s3mock}. */
    static ChildJvm s3Mock(Path bootDir) throws IOException {
        String classes = "/io/backspool/cluster/s3mock/";
        return new ChildJvm(
                bootDir, "s3mock.classpath", classes + "LoopbackS3Mock.class", classes + "BucketMetadataCache.class");
    }

    /** Unpacks into {@code bootDir} what a child needs beside the jars: the tether, and further resources. */
    private ChildJvm(Path bootDir, String jarList, String... extras) throws IOException {
        this.bootDir = bootDir;
        Path tether = bootDir.resolve(Tether.class.getName().replace('.', '/') + ".class");
        Files.createDirectories(tether.getParent());
        Files.write(tether, resource("Tether.class"));
        for (String extra : extras) {
            Path copy = Path.of(bootDir.toString(), extra);
            Files.createDirectories(copy.getParent());
            Files.write(copy, resource(extra));
        }
        classPath = bootDir + File.pathSeparator + new String(resource(jarList), UTF_8).strip();
        options = List.of();
        environment = Map.of();
    }

    private ChildJvm(ChildJvm base, List<String> options, Map<String, String> environment) {
        bootDir = base.bootDir;
        classPath = base.classPath;
        this.options = options;
        this.environment = environment;
    }

    /** The same, with one system property. */
    ChildJvm withProperty(String name, String value) {
        return new ChildJvm(this, List.of("-D" + name + "=" + value), environment);
    }

    /** The same, with variables that override the caller's. */
    ChildJvm withEnvironment(Map<String, String> variables) {
        return new ChildJvm(this, options, Map.copyOf(variables));
    }

    /** A server that runs in the directory of {@code log}, to which its whole output is appended. */
    ChildProcess server(String name, Path log, String mainClass, List<Path> configs) throws IOException {
        return serverWithArguments(
                name, log, mainClass, configs.stream().map(Path::toString).toList());
    }

    ChildProcess serverWithArguments(String name, Path log, String mainClass, List<String> args) throws IOException {
        ProcessBuilder builder = command("INFO", mainClass, args)
                .directory(log.toFile().getParentFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        return new ChildProcess(name, builder.start(), log);
    }

    /** Runs a tool to its end. */
    ToolResult tool(String mainClass, List<String> args) throws IOException {
        Path out = Files.createTempFile(bootDir, "tool", ".out");
        Path err = Files.createTempFile(bootDir, "tool", ".err");
        ProcessBuilder builder =
                command("WARN", mainClass, args).redirectOutput(out.toFile()).redirectError(err.toFile());
        try (ChildProcess tool = new ChildProcess(mainClass, builder.start(), err)) {
            return new ToolResult(tool.awaitExit(), ChildProcess.text(out), ChildProcess.text(err));
        } finally {
            Files.deleteIfExists(out);
            Files.deleteIfExists(err);
        }
    }

    private ProcessBuilder command(String logLevel, String mainClass, List<String> args) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-Xms128m", "-Xmx768m", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
        // C1 alone starts much sooner on few cores. A measurement asks for the optimizing compiler.
        if (!Boolean.getBoolean("backspool.cluster.optimize")) {
            command.add("-XX:TieredStopAtLevel=1");
        }
        command.addAll(List.of("-Djava.net.preferIPv4Stack=true", "-Dfile.encoding=UTF-8", "-Dlog.level=" + logLevel));
        // Otherwise a newer JDK warns on standard error when a codec loads its library.
        command.add("--enable-native-access=ALL-UNNAMED");
        if (Runtime.version().feature() >= 23) {
            // Likewise when Kafka unmaps an index. Older JDKs refuse this option.
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        // Unpacked native libraries outlive a killed JVM; here they go when the cluster's directory does.
        command.add("-Djava.io.tmpdir=" + bootDir);
        command.addAll(options);
        command.addAll(List.of(Tether.class.getName(), mainClass));
        command.addAll(args);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        builder.environment().put("CLASSPATH", classPath);
        // These could add an agent or a JMX port.
        builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        return builder;
    }

    private static byte[] resource(String name) throws IOException {
        try (InputStream in = ChildJvm.class.getResourceAsStream(name)) {
            if (in == null) {
                throw new ClusterException(name + " is not on the class path. Build its module with Maven.");
            }
            return in.readAllBytes();
        }
    }
}
