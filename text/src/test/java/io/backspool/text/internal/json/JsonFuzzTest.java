package io.backspool.text.internal.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.BadInputException;
import io.backspool.text.internal.time.TimeParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any input yields records, or is refused as bad input. {@code bin/fuzz json} searches for one that does neither. */
public final class JsonFuzzTest {
    private static final Path INPUTS = Path.of("src/test/resources/fuzz/json");
    private static final LineDefaults DEFAULTS = new LineDefaults(
            "orders", null, new TimeParser(ZoneId.of("Europe/Berlin"), Instant.parse("2026-12-25T10:00:00Z")));

    /** Jazzer's way in. */
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        read(input);
    }

    static List<Path> inputs() throws IOException {
        try (Stream<Path> files = Files.list(INPUTS)) {
            return files.sorted().toList();
        }
    }

    @Test
    void seedsReachTheRecords() throws IOException {
        assertThat(read(Files.readAllBytes(INPUTS.resolve("every-field")))).isEqualTo(2);
        assertThat(read(Files.readAllBytes(INPUTS.resolve("array")))).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("inputs")
    void seedsFindingsAndTheirMutantsAreReadOrRefused(Path file) throws IOException {
        byte[] input = Files.readAllBytes(file);
        read(input);
        Random random = new Random(1);
        for (int at = 0; at < input.length; at++) {
            byte[] mutant = input.clone();
            mutant[at] = (byte) random.nextInt();
            read(mutant);
            read(Arrays.copyOf(input, at));
        }
    }

    private static int read(byte[] input) throws IOException {
        read(input, true);
        return read(input, false);
    }

    private static int read(byte[] input, boolean rawBytes) throws IOException {
        int records = 0;
        try (JsonLinesReader reader =
                new JsonLinesReader(new ByteArrayInputStream(input), rawBytes, DEFAULTS, warning -> {})) {
            while (reader.next() != null) {
                assertThat(++records).isLessThan(input.length);
            }
        } catch (BadInputException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
        return records;
    }
}
