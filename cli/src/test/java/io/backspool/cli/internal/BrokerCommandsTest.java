package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Each command that reads a broker's directory says what it cannot show. */
@ParameterizedClass
@ValueSource(strings = {"verify", "replay", "ls", "timeline"})
class BrokerCommandsTest {
    private final String command;

    @TempDir
    Path dir;

    BrokerCommandsTest(String command) {
        this.command = command;
    }

    @BeforeEach
    void makeAPartition() throws IOException {
        Files.createDirectory(dir.resolve("t-0"));
        Files.writeString(dir.resolve("meta.properties"), "version=1\n");
    }

    @Test
    void missingLogsFail() throws IOException {
        Files.writeString(dir.resolve("recovery-point-offset-checkpoint"), "0\n1\nt 0 3\n");

        assertThat(output(1)).contains("lacks offsets 0 to 2").doesNotContain("backspool repair");
    }

    @Test
    void anOldFormatFails() throws IOException {
        MemoryRecords old = MemoryRecords.withRecords((byte) 1, Compression.NONE, new SimpleRecord(5, new byte[1]));
        Files.write(dir.resolve("t-0/00000000000000000000.log"), bytes(old));

        assertThat(output(1)).contains("message format 1", "unsupported").doesNotContain("backspool repair", "replica");
    }

    @Test
    void tieredOffsetsAndAChangedHeaderNameAreWarnings() throws IOException {
        Header[] headers = {new RecordHeader("name", null)};
        byte[] batch = bytes(MemoryRecords.withRecords(
                100L, Compression.NONE, new SimpleRecord(5, (byte[]) null, new byte[1], headers)));
        batch[new String(batch, ISO_8859_1).indexOf("name")] = (byte) 0xff;
        CRC32C crc = new CRC32C();
        crc.update(batch, 21, batch.length - 21);
        ByteBuffer.wrap(batch).putInt(17, (int) crc.getValue());
        Files.write(dir.resolve("t-0/00000000000000000100.log"), batch);
        Files.writeString(dir.resolve("log-start-offset-checkpoint"), "0\n1\nt 0 40\n");

        assertThat(output(0)).contains("offsets 40 to 99", "tiered storage", "header name");
    }

    private String output(int exitCode) {
        Run run = Run.of(command, "--store", dir);
        assertThat(run.exitCode()).as(run.err()).isEqualTo(exitCode);
        return run.out() + run.err();
    }

    private static byte[] bytes(MemoryRecords records) {
        byte[] bytes = new byte[records.sizeInBytes()];
        records.buffer().get(bytes);
        return bytes;
    }
}
