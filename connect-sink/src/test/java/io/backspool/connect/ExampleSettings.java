package io.backspool.connect;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** The example configuration that ships in the zip. */
final class ExampleSettings {
    private ExampleSettings() {}

    static Map<String, String> of(String name, String topics, Path store) throws IOException {
        Properties example = new Properties();
        try (InputStream in = Files.newInputStream(Path.of("src/assembly/backspool-sink.properties"))) {
            example.load(in);
        }
        Map<String, String> settings = new HashMap<>();
        example.stringPropertyNames().forEach(key -> settings.put(key, example.getProperty(key)));
        settings.putAll(Map.of("name", name, "topics", topics, "store.dir", store.toString()));
        return settings;
    }
}
