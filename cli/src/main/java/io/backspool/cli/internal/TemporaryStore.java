package io.backspool.cli.internal;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import io.backspool.text.internal.json.LineDefaults;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A store that goes when it is closed or the process ends: a file's records for a restore, or a selection to serve. */
final class TemporaryStore implements Closeable {
    private final Path directory;
    private final CountDownLatch closed = new CountDownLatch(1);

    /** After a signal, the command has the grace period to finish with the files. */
    TemporaryStore(String command, Duration grace) throws IOException {
        directory = Files.createTempDirectory("backspool-" + command + "-");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> deleteAfter(grace), "backspool-exit"));
    }

    Path path() {
        return directory;
    }

    /**
     * Takes a file's records for a restore, which reads them twice and sends none if a line is bad. Each partition has
     * them in the file's order, whatever their offsets were. Returns how many there are.
     */
    long fill(JsonLinesInput file, LineDefaults defaults) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(directory, Map.of())) {
            return file.read(defaults, record -> writer.append(atNextOffset(record)), "Nothing was sent.");
        }
    }

    private static ArchivedRecord atNextOffset(ArchivedRecord record) {
        ArchivedRecord.Builder copy = ArchivedRecord.builder(record.topic(), record.partition())
                .generation(record.generation())
                .timestamp(record.timestamp(), record.timestampType())
                .key(record.key())
                .value(record.value());
        record.headers().forEach(header -> copy.header(header.name(), header.value()));
        return copy.build();
    }

    private void deleteAfter(Duration grace) {
        try {
            closed.await(grace.toMillis(), TimeUnit.MILLISECONDS);
            delete();
        } catch (IOException | UncheckedIOException | InterruptedException e) {
            // The process is ending, and has no one left to tell.
        }
    }

    private synchronized void delete() throws IOException {
        if (Files.exists(directory)) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        closed.countDown();
        delete();
    }
}
