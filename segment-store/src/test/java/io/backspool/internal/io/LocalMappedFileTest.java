package io.backspool.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalMappedFileTest {
    @TempDir
    Path directory;

    private Path file() throws IOException {
        return Files.writeString(directory.resolve("index"), "0123456789");
    }

    @Test
    void closingUnmapsAtOnce() throws IOException {
        Path file = file();
        MappedFile mapping = Disk.local().map(file, 4);
        try (mapping) {
            assertThat(text(mapping)).isEqualTo("0123");
            assertThat(ThisProcess.maps(file)).isTrue();
            assertThat(ThisProcess.descriptorsIn(directory)).isZero();
        }

        assertThat(ThisProcess.maps(file)).isFalse();
        // A second close is harmless.
        mapping.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 10})
    void mappingAndCopyShowTheSameBytes(int length) throws IOException {
        Path file = file();
        try (MappedFile mapped = Disk.local().map(file, length);
                MappedFile copied = LocalMappedFile.copy(file, length)) {
            assertThat(text(mapped)).isEqualTo(text(copied)).isEqualTo("0123456789".substring(0, length));
        }
    }

    @Test
    void fileThatIsTooShortIsRefused() throws IOException {
        Path file = file();
        String message = file + " has 10 bytes instead of 11";

        assertThatThrownBy(() -> Disk.local().map(file, 11))
                .isInstanceOf(EOFException.class)
                .hasMessage(message);
        assertThatThrownBy(() -> LocalMappedFile.copy(file, 11))
                .isInstanceOf(EOFException.class)
                .hasMessage(message);
    }

    @Test
    void interruptedThreadMapsAndStaysInterrupted() throws IOException {
        Path file = file();
        Thread.currentThread().interrupt();
        try (MappedFile mapping = Disk.local().map(file, 4)) {
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
            assertThat(text(mapping)).isEqualTo("0123");
        } finally {
            Thread.interrupted();
        }
    }

    private static String text(MappedFile mapping) {
        return UTF_8.decode(mapping.bytes().duplicate()).toString();
    }
}
