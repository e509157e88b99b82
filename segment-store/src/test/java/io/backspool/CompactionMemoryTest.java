package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.Removal;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** More distinct keys than one pass can hold, compacted in a JVM with a small heap. */
class CompactionMemoryTest {
    private static final int KEYS = Boolean.getBoolean("backspool.full") ? 10_000_000 : 2_000_000;
    private static final int REPEAT_EVERY = 10;
    private static final String SEGMENT_BYTES = Integer.toString(8 << 20);

    @TempDir
    Path dir;

    /** Compacts a store, and prints how many passes removed records. */
    static final class Compactor {
        private Compactor() {}

        public static void main(String[] args) throws IOException {
            List<Removal> steps = new ArrayList<>();
            Cleanup.of(
                            Path.of(args[0]),
                            Map.of("retention.policy", "compact", "segment.bytes", SEGMENT_BYTES),
                            topic -> true)
                    .execute(steps::add);
            System.out.println(steps.size());
        }
    }

    @Test
    void millionsOfKeysCompactInA256MegabyteHeap() throws Exception {
        Path store = dir.resolve("store");
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("segment.bytes", SEGMENT_BYTES))) {
            PartitionAppender orders = writer.partition("orders", 0);
            for (int key = 0; key < KEYS; key++) {
                append(orders, key);
                if (key % REPEAT_EVERY == 0) {
                    // An earlier key, often one that another pass has seen.
                    append(orders, key / REPEAT_EVERY);
                }
            }
        }

        assertThat(Integer.parseInt(ForkedJvm.run(dir, new ForkedJvm.Limits("256m", 1024), Compactor.class, store)))
                .as("passes")
                .isGreaterThan(1);

        BitSet seen = new BitSet(KEYS);
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(Query.allTopics())) {
            long records = replay.scan(record -> {
                int key = Objects.requireNonNull(record.value()).getInt(0);
                if (record.offset() == lastOffsetOf(key)) {
                    seen.set(key);
                }
            });
            assertThat(records).isEqualTo(KEYS);
        }
        assertThat(seen.cardinality()).isEqualTo(KEYS);
    }

    private static void append(PartitionAppender orders, int key) throws IOException {
        byte[] value = ByteBuffer.allocate(Integer.BYTES).putInt(key).array();
        orders.append(
                orders.nextOffset(), key, TimestampType.CREATE, ("customer-" + key).getBytes(UTF_8), value, List.of());
    }

    private static long lastOffsetOf(long key) {
        return key < KEYS / REPEAT_EVERY ? key * (REPEAT_EVERY + 1) + 1 : key + (key + REPEAT_EVERY - 1) / REPEAT_EVERY;
    }
}
