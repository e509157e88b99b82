package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.io.Closeables;
import io.backspool.internal.log.ManifestNote;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Finding;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A bucket in memory, a clock, and workers that archive one partition into it. */
abstract class BucketFixture {
    @TempDir
    Path dir;

    final MemoryStorage.Server bucket = new MemoryStorage.Server();
    final AtomicLong now = new AtomicLong(1_000_000_000);
    final List<String> warnings = new CopyOnWriteArrayList<>();
    private final List<UploadingWorker> workers = new ArrayList<>();

    @AfterEach
    void closeAll() throws IOException {
        Closeables.closeAll(workers);
        bucket.close();
    }

    /** A worker with a store of this name, and these pairs of a setting and its value. */
    UploadingWorker worker(String name, String... settings) throws IOException {
        Map<String, String> all = new HashMap<>();
        for (int i = 0; i < settings.length; i += 2) {
            all.put(settings[i], settings[i + 1]);
        }
        workers.add(new UploadingWorker(dir.resolve(name), bucket.url, () -> Instant.ofEpochMilli(now.get()), all));
        return workers.get(workers.size() - 1);
    }

    void pass(Duration time) {
        now.addAndGet(time.toMillis());
    }

    Archive open(Path... stores) throws IOException {
        return Archive.open(List.of(stores), warnings::add);
    }

    /** The records of a replay that must be exact. */
    List<ArchivedRecord> read(Query query, Path... stores) throws IOException {
        try (Archive archive = open(stores);
                Replay replay = archive.replay(query)) {
            List<ArchivedRecord> records = replay.stream().toList();
            assertThat(replay.isExact()).as("exact, with %s", warnings).isTrue();
            return records;
        }
    }

    List<ArchivedRecord> inBucket() throws IOException {
        return read(Query.allTopics(), bucket.path());
    }

    /** The timestamps of one of the bucket's generations, which tell a record's offset and life. */
    List<Long> inGeneration(int generation) throws IOException {
        return read(Query.allTopics().generation(generation), bucket.path()).stream()
                .map(ArchivedRecord::timestamp)
                .toList();
    }

    static List<Long> timestamps(int life, long from, long to) {
        return records(life, from, to).stream().map(ArchivedRecord::timestamp).toList();
    }

    static List<ArchivedRecord> records(int life, long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(offset -> UploadingWorker.record(life, offset, 100))
                .toList();
    }

    PartitionSummary summary(Path store, int generation) throws IOException {
        try (Archive archive = open(store)) {
            return archive.partitions().stream()
                    .filter(summary -> summary.generation() == generation)
                    .findFirst()
                    .orElseThrow();
        }
    }

    List<Note> notes(int generation) throws IOException {
        return summary(bucket.path(), generation).notes();
    }

    static Note note(Note.Kind kind, long first, long last) {
        return new ManifestNote(kind, first, last);
    }

    List<Finding> verify(Path store) throws IOException {
        try (Archive archive = open(store)) {
            return archive.verify().findings();
        }
    }
}
