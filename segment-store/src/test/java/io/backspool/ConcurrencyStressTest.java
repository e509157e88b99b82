package io.backspool;

import static io.backspool.StressReader.COMPACTED;
import static io.backspool.StressReader.EXPIRING;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A writer and its cleaner roll, compact and delete segments under readers in this process and in another. */
class ConcurrencyStressTest {
    private static final int WRITERS = Boolean.getBoolean("backspool.full") ? 20 : 2;
    private static final int FLUSHES = 60;
    private static final int RECORDS = 100;

    @TempDir
    Path dir;

    private long flushed;

    @Test
    void noReaderCrashesOrMissesOrRepeatsARecord() throws Exception {
        write(0, 1);
        try (ForkedJvm other = ForkedJvm.start(dir, new ForkedJvm.Limits("256m", 1024), StressReader.class, dir, 10)) {
            FutureTask<Boolean> here = new FutureTask<>(() -> {
                StressReader.readUntilDone(dir, 20, dir.resolve("ready-here"));
                return true;
            });
            new Thread(here).start();
            try {
                await().atMost(Duration.ofMinutes(2))
                        .until(() -> Files.exists(dir.resolve("ready")) || !other.isAlive());
                for (int run = 0; run < WRITERS; run++) {
                    write(run, FLUSHES);
                }
            } finally {
                Files.createFile(dir.resolve("done"));
                here.get();
            }
            other.finish();
        }
    }

    private void write(int run, int flushes) throws IOException {
        Map<String, String> settings = Map.of(
                "segment.bytes", "16000",
                "index.interval.bytes", "256",
                "index.format", run % 2 == 0 ? "zoned" : "kafka",
                "compression.type", "none",
                "retention.check.interval.ms", "5",
                "retention.bytes", "40000",
                "override.keys.topics.regex", COMPACTED,
                "override.keys.retention.policy", "compact",
                "override.keys.min.cleanable.dirty.ratio", "0");
        long start = flushed;
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("store"), settings)) {
            for (int flush = 1; flush <= flushes; flush++) {
                for (long offset = flushed; offset < flushed + RECORDS; offset++) {
                    writer.append(StressReader.record(COMPACTED, offset));
                    writer.append(StressReader.record(EXPIRING, offset));
                }
                writer.flush();
                announce(flushed + RECORDS);
                if (flush % 9 == 0) {
                    writer.sync();
                }
                if (flush % 20 == 0) {
                    // However the threads are scheduled, the cleaner gets to remove records while the readers run.
                    awaitRemovalOf(start % 3 == 0 ? start + 1 : start);
                    start = flushed;
                }
            }
        }
    }

    private void announce(long end) throws IOException {
        flushed = end;
        Path draft = Files.writeString(dir.resolve("flushed.new"), Long.toString(end));
        Files.move(draft, dir.resolve("flushed"), StandardCopyOption.ATOMIC_MOVE);
    }

    private void awaitRemovalOf(long offset) {
        Query query = Query.allTopics().fromOffset(offset).toOffset(offset + 1);
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> SampleStores.replay(dir.resolve("store"), query, new ArrayList<>())
                        .isEmpty());
    }
}
