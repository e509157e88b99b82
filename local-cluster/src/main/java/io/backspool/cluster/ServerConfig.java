package io.backspool.cluster;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** Writes the properties files that a server starts with. */
final class ServerConfig {
    private ServerConfig() {}

    /** Writes the defaults in the named resource, then this server's own settings, then the caller's overrides. */
    static Path write(Path file, String defaults, Map<String, String> own, Map<String, String> overrides)
            throws IOException {
        Properties properties = new Properties();
        try (InputStream in = requireNonNull(ServerConfig.class.getResourceAsStream(defaults), defaults)) {
            properties.load(in);
        }
        properties.putAll(own);
        properties.putAll(overrides);
        return store(file, properties);
    }

    /** Writes these settings alone. */
    static Path write(Path file, Map<String, String> settings) throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings);
        return store(file, properties);
    }

    private static Path store(Path file, Properties properties) throws IOException {
        Files.createDirectories(file.getParent());
        try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
        }
        return file;
    }
}
