package io.backspool.cli.internal;

import io.backspool.model.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name a cluster, and say how to reach it. */
final class ClusterOptions {
    @Option(
            names = {"-b", "--bootstrap-server"},
            paramLabel = "HOST:PORT",
            required = true,
            description = "The cluster's brokers.")
    String bootstrapServers = "";

    @Option(
            names = "--command-config",
            paramLabel = "FILE",
            description = "Properties for Kafka's clients, such as those for SASL and TLS.")
    @Nullable
    Path commandConfig;

    /** The properties in {@code --command-config}. */
    Map<String, String> clientConfig() {
        Map<String, String> given = new LinkedHashMap<>();
        Path file = commandConfig;
        if (file == null) {
            return given;
        }
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new BadInputException("Cannot read --command-config " + file + ": "
                    + (Files.isDirectory(file)
                            ? "it is a directory."
                            : Files.exists(file) ? "permission denied." : "no such file."));
        }
        Properties properties = new Properties();
        // Kafka's own tools read these files as ISO 8859-1 too.
        try (InputStream in = Files.newInputStream(file)) {
            properties.load(in);
        } catch (IOException | IllegalArgumentException e) {
            throw new BadInputException("Cannot read --command-config " + file + ": " + e.getMessage());
        }
        properties.stringPropertyNames().forEach(name -> given.put(name, properties.getProperty(name)));
        if (given.keySet().stream().anyMatch(name -> name.startsWith("\u00EF\u00BB\u00BF") || name.contains("\0"))) {
            throw new BadInputException("--command-config " + file
                    + " has a byte order mark or is in UTF-16, so Kafka would miss settings. Save it as plain ASCII.");
        }
        return given;
    }
}
