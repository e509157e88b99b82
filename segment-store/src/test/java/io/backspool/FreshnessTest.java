package io.backspool;

import static io.backspool.SampleStores.record;
import static io.backspool.SampleStores.records;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.internal.io.Disk;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An archive remembers what it has read of a quiet store, and must still see every change at once. */
class FreshnessTest {
    @TempDir
    Path store;

    private ArchiveWriter writer;
    private Archive archive;

    @BeforeEach
    void open() throws IOException {
        writer = ArchiveWriter.open(store, Map.of("compression.type", "none", "segment.bytes", "5000"));
        archive = Archive.open(store);
        SampleStores.append(writer, records(0, 10));
        writer.flush();
        settle();
    }

    @AfterEach
    void close() throws IOException {
        archive.close();
        writer.close();
    }

    /** Waits until the archive may remember the store, and lets it. */
    private void settle() throws IOException {
        try (Stream<Path> paths = Files.walk(store)) {
            for (Path directory : paths.filter(Files::isDirectory).toList()) {
                await().pollDelay(Duration.ZERO).until(() -> Disk.local().stamp(directory) != Disk.NO_STAMP);
            }
        }
        assertThat(count()).isPositive();
        assertThat(archive.offsetAt("orders", 0, Instant.EPOCH)).isPresent();
    }

    private long count() throws IOException {
        try (Replay replay = archive.replay(Query.allTopics())) {
            return replay.scan(record -> {});
        }
    }

    @Test
    void appendsRollsAndNewPartitions() throws IOException {
        writer.append(record(10, 10_000));
        writer.flush();
        assertThat(archive.recordAt("orders", 0, 10)).contains(record(10, 10_000));
        assertThat(count()).isEqualTo(11);

        SampleStores.append(writer, records(11, 200));
        writer.flush();
        assertThat(count()).isEqualTo(200);

        settle();
        writer.append(ArchivedRecord.builder("users", 0).build());
        writer.flush();
        assertThat(count()).isEqualTo(201);
    }

    @Test
    void newGenerations() throws IOException {
        for (int generation = 1; generation <= 2; generation++) {
            writer.append(ArchivedRecord.builder("orders", 0)
                    .generation(generation)
                    .offset(100 * generation)
                    .timestamp(5)
                    .build());
            writer.flush();

            assertThat(archive.offsetAt("orders", 0, Instant.EPOCH)).hasValue(100 * generation);
            assertThat(count()).isEqualTo(10 + generation);
            settle();
        }
    }

    @Test
    void expiry() throws IOException {
        writer.close();
        settle();

        Cleanup.of(store, Map.of("retention.ms", "1"), topic -> true).execute(step -> {});

        assertThat(archive.recordAt("orders", 0, 0)).isEmpty();
        assertThat(count()).isZero();
    }
}
