package io.backspool.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** How to start a JVM that has Kafka's or S3Mock's jars on its class path, and nothing of the caller's. */
final class ChildJvm {
    private final Path bootDir;
    private final String classPath;
    private final List<String> options;
    private final Map<String, String> environment;
    private final @Nullable ClassData classData;

    /** The Kafka release that the project is built against. */
    static ChildJvm current(Path bootDir) throws IOException {
        return new ChildJvm(
                bootDir, System.getProperty("backspool.cluster.cache"), "kafka.classpath", "log4j2.properties");
    }

    /** Kafka 3.9, with the jars of a broker and a worker, but not of the tools. */
    static ChildJvm kafka39(Path bootDir) throws IOException {
        return new ChildJvm(bootDir, null, "kafka-3.9.classpath", "log4j.properties");
    }

    /** S3Mock, with the classes of {@code local-cluster-s3mock}. */
    static ChildJvm s3Mock(Path bootDir) throws IOException {
        String classes = "/io/backspool/cluster/s3mock/";
        return new ChildJvm(
                bootDir,
                null,
                "s3mock.classpath",
                classes + "LoopbackS3Mock.class",
                classes + "BucketMetadataCache.class");
    }

    /** Unpacks into {@code bootDir} what a child needs beside the jars: the tether, and further resources. */
    private ChildJvm(Path bootDir, @Nullable String cache, String jarList, String... extras) throws IOException {
        this.bootDir = bootDir;
        Path tether = bootDir.resolve(Tether.class.getName().replace('.', '/') + ".class");
        Files.createDirectories(tether.getParent());
        Files.write(tether, resource("Tether.class"));
        for (String extra : extras) {
            Path copy = Path.of(bootDir.toString(), extra);
            Files.createDirectories(copy.getParent());
            Files.write(copy, resource(extra));
        }
        String jars = new String(resource(jarList), UTF_8).strip();
        // Class data serves only a class path that starts with the jars it was made from.
        classPath = cache == null ? bootDir + File.pathSeparator + jars : jars + File.pathSeparator + bootDir;
        classData = cache == null ? null : new ClassData(Path.of(cache).toAbsolutePath(), jars, bootDir);
        options = List.of();
        environment = Map.of();
    }

    private ChildJvm(ChildJvm base, List<String> options, Map<String, String> environment) {
        bootDir = base.bootDir;
        classPath = base.classPath;
        classData = base.classData;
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

    /** Fills the cache of class data, if one is asked for and is empty. Every JVM must have ended. */
    void saveClassData() {
        if (classData != null) {
            classData.save();
        }
    }

    private static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    private ProcessBuilder command(String logLevel, String mainClass, List<String> args) {
        List<String> command = new ArrayList<>();
        command.add(java());
        command.addAll(List.of("-Xms128m", "-Xmx768m", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
        // C1 alone starts much sooner on few cores. A measurement asks for the optimizing compiler.
        if (!Boolean.getBoolean("backspool.cluster.optimize") || Boolean.getBoolean("backspool.cluster.untimed")) {
            command.add("-XX:TieredStopAtLevel=1");
        }
        if (classData != null) {
            command.addAll(classData.options());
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

    /** A class-data archive of Kafka's jars. Until it exists, each JVM lists the classes to put in it. */
    private static final class ClassData {
        private final Path archive;
        private final String jars;
        private final Path listDir;
        private final List<Path> lists = new CopyOnWriteArrayList<>();

        ClassData(Path cache, String jars, Path listDir) {
            archive = cache.resolve("kafka-%08x.jsa".formatted((java() + Runtime.version() + jars).hashCode()));
            this.jars = jars;
            this.listDir = listDir;
        }

        List<String> options() {
            if (Files.exists(archive)) {
                // A JVM that cannot use the archive starts as well without it.
                return List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off");
            }
            Path list = listDir.resolve(UUID.randomUUID() + ".classlist");
            lists.add(list);
            return List.of("-XX:DumpLoadedClassList=" + list);
        }

        void save() {
            if (lists.isEmpty() || Files.exists(archive)) {
                return;
            }
            try {
                Path classes = Files.write(listDir.resolve("all.classlist"), loadedClasses());
                lists.clear();
                Files.createDirectories(archive.getParent());
                Path draft = archive.resolveSibling(UUID.randomUUID() + ".tmp");
                Path log = listDir.resolve("class-data.log");
                ProcessBuilder dump = new ProcessBuilder(
                                java(),
                                "-Xshare:dump",
                                "-XX:SharedClassListFile=" + classes,
                                "-XX:SharedArchiveFile=" + draft)
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile());
                dump.environment().put("CLASSPATH", jars);
                try (ChildProcess process = new ChildProcess("dump of class data", dump.start(), log)) {
                    if (process.awaitExit() == 0) {
                        Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
                    }
                } finally {
                    Files.deleteIfExists(draft);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private List<String> loadedClasses() {
            return lists.stream()
                    .filter(Files::exists)
                    .map(ChildProcess::text)
                    // A killed JVM may have written half a line.
                    .flatMap(text ->
                            text.substring(0, text.lastIndexOf('\n') + 1).lines())
                    // A newer JDK numbers the classes of each list, and adds those of other class loaders.
                    .filter(line -> !line.contains(" source: "))
                    .map(line -> line.replaceFirst(" id: \\d+$", ""))
                    .distinct()
                    .toList();
        }
    }
}
