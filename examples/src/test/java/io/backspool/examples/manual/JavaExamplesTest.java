package io.backspool.examples.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs the Java in the README and docs/api.md, each block against a fresh copy of that page's store. */
@Timeout(60)
class JavaExamplesTest {
    private static final Path API = Path.of("../docs/api.md");
    private static final Pattern SAMPLE_ROW = Pattern.compile(
            "(?m)^\\| (\\w+)-(\\d) \\| (\\d) \\| ([\\d:]+) \\| (\\w+) \\| (\\w+) \\| (\\w+)=(\\w+) \\|");

    @TempDir
    Path root;

    @BeforeEach
    void writeTheSampleStore() throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(root.resolve("var/lib/backspool"), Map.of())) {
            Matcher row = SAMPLE_ROW.matcher(Files.readString(API));
            while (row.find()) {
                writer.append(ArchivedRecord.builder(row.group(1), Integer.parseInt(row.group(2)))
                        .offset(Long.parseLong(row.group(3)))
                        .timestamp(Instant.parse("2026-12-25T" + row.group(4) + ":00Z")
                                .toEpochMilli())
                        .key(row.group(5).getBytes(UTF_8))
                        .value(row.group(6).equals("null") ? null : row.group(6).getBytes(UTF_8))
                        .header(row.group(7), row.group(8).getBytes(UTF_8))
                        .build());
            }
        }
    }

    static List<JavaExample> examples() throws IOException {
        return JavaExample.on(API);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("examples")
    void exampleOfTheApiPrintsWhatThePageShows(JavaExample example) throws Exception {
        assertThat(example.runUnder(root)).isNotEmpty().isEqualToNormalizingNewlines(example.shownOutput());
    }

    @Test
    void exampleOfTheReadmePrintsItsWindow() throws Exception {
        List<JavaExample> examples = JavaExample.on(Path.of("../README.md"));

        assertThat(examples).hasSize(1);
        assertThat(examples.get(0).runUnder(root).lines())
                .containsExactly("1 2026-12-25T09:05:00Z", "2 2026-12-25T09:02:00Z", "3 2026-12-25T09:10:00Z");
    }
}
