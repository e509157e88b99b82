package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.Order;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sorts shuffled records that are far larger than the heap. The full size is 1 GB in 128 MB. */
class SpillingTest {
    private static final boolean FULL = Boolean.getBoolean("backspool.full");
    private static final int RECORDS = FULL ? 8_000_000 : 600_000;

    @TempDir
    Path store;

    @TempDir
    Path scratch;

    @Test
    void timeOrderAndLastValuesFitASmallHeapAndLeaveNoFile() throws IOException {
        Random random = new Random(1);
        byte[] value = new byte[110];
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", "none"))) {
            PartitionAppender appender = writer.partition("orders", 0);
            for (int i = 0; i < RECORDS; i++) {
                byte[] key = ByteBuffer.allocate(Long.BYTES)
                        .putLong(i % (RECORDS / 2))
                        .array();
                appender.append(i, random.nextInt(Integer.MAX_VALUE), TimestampType.CREATE, key, value, List.of());
            }
        }

        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        FULL ? "-Xmx128m" : "-Xmx40m",
                        "-Djava.io.tmpdir=" + scratch,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Reader.class.getName(),
                        store.toString())
                .redirectErrorStream(true)
                .start();

        assertThat(child.inputReader(UTF_8).lines().toList())
                .containsExactly(RECORDS + " in order", RECORDS / 2 + " in order");
        assertThat(scratch).isEmptyDirectory();
    }

    static final class Reader {
        public static void main(String[] args) throws IOException {
            Query sorted = Query.allTopics().order(Order.TIME);
            for (Query query : List.of(sorted, sorted.lastPerKey())) {
                long[] last = {0};
                try (Archive archive = Archive.open(Path.of(args[0]));
                        Replay replay = archive.replay(query)) {
                    long count = replay.scan(
                            record -> last[0] = record.timestamp() < last[0] ? Long.MAX_VALUE : record.timestamp());
                    System.out.println(count + (last[0] == Long.MAX_VALUE ? " out of order" : " in order"));
                }
            }
        }
    }
}
