package io.backspool.examples.recovery;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** The settings and commands of docs/recovery.md, with a test's store and cluster in place of the page's. */
record Runbook(Path store, String bootstrapServers) {
    /** The bucket in the page's URLs. */
    static final String BUCKET = "backups";

    /** The page's connector. */
    Map<String, String> connector() throws IOException {
        Properties block = new Properties();
        block.load(new StringReader(find("(?s)```properties\n(.*?)```")));
        Map<String, String> settings = new HashMap<>();
        block.stringPropertyNames().forEach(name -> settings.put(name, block.getProperty(name)));
        return settings;
    }

    /** The arguments of the page's first command that matches a pattern. */
    String command(String pattern) throws IOException {
        return find("(?m)^(?:\\$ )?backspool (" + pattern + ")$").replace("'", "");
    }

    private String find(String regex) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(Path.of("../docs/recovery.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1)
                .replace("/var/lib/backspool", store.toString())
                .replaceAll("[\\w-]*kafka:9092", bootstrapServers);
    }
}
