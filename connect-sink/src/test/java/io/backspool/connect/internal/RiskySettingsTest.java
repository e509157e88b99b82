package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RiskySettingsTest {
    @Test
    void patternForAllTopicsIsWarnedOfWithTheManualsSafeOne() throws IOException {
        String line = Files.readAllLines(Path.of("../docs/sink.md")).stream()
                .filter(text -> text.startsWith("topics.regex="))
                .findFirst()
                .orElseThrow();
        String safe = line.substring(line.indexOf('=') + 1);

        assertThat(RiskySettings.warnings(Map.of("topics.regex", ".*")))
                .singleElement()
                .asString()
                .contains("secrets", line);
        assertThat(RiskySettings.warnings(Map.of("topics.regex", safe))).isEmpty();
        assertThat("orders").matches(safe);
    }

    @Test
    void topicThatIsNamedLikeAConfigTopicIsWarnedOf() {
        assertThat(RiskySettings.warningOn("prod.Connect.config"))
                .get()
                .asString()
                .contains("secrets");
        assertThat(RiskySettings.warningOn("connections")).isEmpty();
    }

    @Test
    void automaticCommitsAreWarnedOfOnlyIfTurnedOn() {
        assertThat(RiskySettings.warnings(Map.of(RiskySettings.AUTO_COMMIT, "true", "resume.from", "group")))
                .singleElement()
                .asString()
                .contains("can then lose records");
        assertThat(RiskySettings.warnings(Map.of(RiskySettings.AUTO_COMMIT, "false")))
                .isEmpty();
    }
}
