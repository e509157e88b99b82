package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    private Terminal terminal(TerminalInfo screen) {
        return new Terminal(InputStream.nullInputStream(), OutputStream.nullOutputStream(), err, screen);
    }

    @Test
    void onlyATerminalGetsABarAndItIsErased() {
        try (ProgressLine piped = ProgressLine.ofBytes(terminal(TerminalInfo.NONE), "Piped");
                ProgressLine watched = ProgressLine.ofOutput(terminal(new TerminalInfo(true, true, 80)), "Watched");
                ProgressLine shown = ProgressLine.ofBytes(terminal(new TerminalInfo(false, true, 80)), "Shown")) {
            Stream.of(piped, watched, shown).forEach(line -> line.update(1 << 20, 4 << 20));
            await().until(() -> err.toString(UTF_8).contains("25%"));
        }

        assertThat(err.toString(UTF_8))
                .contains("Shown", "1/4 MiB")
                .doesNotContain("Piped", "Watched", "\n")
                .endsWith("\r\033[K");
    }

    @Test
    void workOfUnknownSizeGetsAPlainCount() {
        Terminal terminal = terminal(new TerminalInfo(false, true, 80));
        try (ProgressLine records = ProgressLine.ofOutput(terminal, "Replaying");
                ProgressLine bytes = ProgressLine.ofBytes(terminal, "Reading")) {
            IntStream.range(0, 1234).forEach(record -> records.step());
            bytes.update(512, ProgressLine.UNKNOWN);
            await().untilAsserted(() -> assertThat(err.toString(UTF_8))
                    .contains("\rReplaying 1,234 records\033[K", "\rReading 512 B\033[K"));
        }

        assertThat(err.toString(UTF_8)).doesNotContain("?", "%").endsWith("\r\033[K");
    }

    @Test
    void aMessageTakesTheBarsPlace() {
        Terminal terminal = terminal(new TerminalInfo(false, true, 80));

        terminal.showStatus("bar");
        terminal.say("message");

        assertThat(err.toString(UTF_8)).startsWith("\rbar\033[K\r\033[Kmessage");
    }
}
