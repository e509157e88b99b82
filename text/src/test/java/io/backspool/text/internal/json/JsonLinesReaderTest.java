package io.backspool.text.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.text.internal.time.TimeParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

class JsonLinesReaderTest {
    private static final LineDefaults DEFAULTS =
            new LineDefaults(null, null, new TimeParser(ZoneOffset.UTC, Instant.EPOCH));

    @Test
    void aRecordIsReturnedWithoutWaitingForTheNext() throws IOException {
        String lines = """
                {"topic":"t","offset":1,"payload":"a"}
                {"payload":"b","offset":2,"topic":"t"}
                """;
        InputStream silence = new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("A pipe would wait here.");
            }
        };
        InputStream pipe = new SequenceInputStream(new ByteArrayInputStream(lines.getBytes(UTF_8)), silence);
        try (JsonLinesReader reader = new JsonLinesReader(pipe, false, DEFAULTS, warning -> {})) {
            assertThat(requireNonNull(reader.next()).offset()).isEqualTo(1);
            assertThat(requireNonNull(reader.next()).offset()).isEqualTo(2);
            assertThatThrownBy(reader::next).hasMessageContaining("would wait");
        }
    }
}
