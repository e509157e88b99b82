package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** These tests bind SLF4J to its no-op logger, which is also what a program with no binding gets. */
class UnloggedWarningsTest {
    @Test
    void aWarningThatNoLoggerWouldKeepGoesToStandardError(@TempDir Path store) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.append(ArchivedRecord.builder("orders", 0).build());
        }
        Files.delete(store.resolve("orders-0/manifest"));

        PrintStream original = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true, UTF_8));
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(Query.allTopics())) {
            assertThat(replay.stream()).hasSize(1);
        } finally {
            System.setErr(original);
        }

        assertThat(printed.toString(UTF_8)).contains("orders-0", "manifest");
    }
}
