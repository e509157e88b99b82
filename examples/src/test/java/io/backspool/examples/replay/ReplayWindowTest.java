package io.backspool.examples.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayWindowTest {
    @Test
    void printsTheWindowWithItsLateRecordAndTombstone(@TempDir Path store) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            writer.append(at(1).value("before".getBytes(UTF_8)).build());
            writer.append(at(3).build());
            writer.append(at(4).value("after".getBytes(UTF_8)).build());
            writer.append(at(2).value("late".getBytes(UTF_8)).build());
        }

        String printed = outputOf(store.toString(), "orders", "1970-01-01T00:00:02Z", "1970-01-01T00:00:04Z");

        assertThat(printed.lines()).containsExactly("1970-01-01T00:00:03Z (tombstone)", "1970-01-01T00:00:02Z late");
    }

    private static ArchivedRecord.Builder at(int second) {
        return ArchivedRecord.builder("orders", 0).timestamp(second * 1000L);
    }

    private static String outputOf(String... args) throws IOException {
        PrintStream original = System.out;
        ByteArrayOutputStream captured = new ByteArrayOutputStream();
        System.setOut(new PrintStream(captured, true, UTF_8));
        try {
            ReplayWindow.main(args);
        } finally {
            System.setOut(original);
        }
        return captured.toString(UTF_8);
    }
}
