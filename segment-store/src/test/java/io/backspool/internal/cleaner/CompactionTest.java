package io.backspool.internal.cleaner;

import static io.backspool.internal.cleaner.ClockedPartition.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.providers.TinyCompaction;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code compact} policy, on a real store. */
class CompactionTest {
    private static final String COMPACT = "retention.policy=compact";

    @TempDir
    Path store;

    @Test
    void emptyKeysAndValuesAreNotNullOnes() throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store, COMPACT, "delete.retention.ms=0")) {
            orders.put("", "old");
            orders.put(null, "kept");
            orders.put(null, null);
            orders.put("", "");
            orders.seal();
            orders.check();
            orders.check();
            assertThat(orders.offsets()).containsExactly(1L, 2L, 3L);
        }
    }

    @Test
    void tombstoneStaysForItsTimeFromWhenItWasFirstCompacted() throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store, COMPACT, "delete.retention.ms=" + HOUR)) {
            orders.put("a", "1");
            orders.put("a", null);
            orders.put("b", "1");
            orders.seal();
            orders.pass(100 * HOUR);
            orders.check();
            orders.restart();
            orders.pass(HOUR - 1);
            orders.check();
            assertThat(orders.offsets()).containsExactly(1L, 2L);
            orders.pass(1);
            orders.check();
            assertThat(orders.offsets()).containsExactly(2L);
        }
    }

    @Test
    void compactionWaitsUntilEnoughIsDirty() throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store, COMPACT)) {
            putKeys(orders, 100);
            orders.check();
            putKeys(orders, 60);
            orders.check();
            assertThat(orders.offsets()).hasSize(160);
            putKeys(orders, 60);
            orders.check();
            assertThat(orders.offsets()).hasSize(100);
        }
    }

    @Test
    void roundOfPassesEndsEvenBelowTheDirtyRatio() throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store, "min.cleanable.dirty.ratio=0.9")) {
            for (int i = 0; i < 5; i++) {
                putKeys(orders, 20);
            }
            orders.check(List.of(TinyCompaction.of(256, orders.settings().values())));
            assertThat(orders.records()).isEqualTo(orders.appended().subList(80, 100));
        }
    }

    @Test
    void youngAndActiveRecordsNeitherGoNorSupersede() throws IOException {
        try (ClockedPartition orders =
                new ClockedPartition(store, COMPACT, "min.compaction.lag.ms=" + HOUR, "min.cleanable.dirty.ratio=0")) {
            putKeys(orders, 1);
            putKeys(orders, 1);
            orders.pass(HOUR);
            putKeys(orders, 1);
            putKeys(orders, 1);
            orders.put("key0", "active");
            orders.check();
            assertThat(orders.offsets()).containsExactly(1L, 2L, 3L, 4L);
            orders.pass(HOUR);
            orders.check();
            assertThat(orders.offsets()).containsExactly(3L, 4L);
        }
    }

    @Test
    void keyLargerThanTheTableIsCompactedAndDeletedLikeAnyOther() throws IOException {
        String large = "k".repeat(300_000);
        try (ClockedPartition orders = new ClockedPartition(store, "delete.retention.ms=0")) {
            orders.put("small", "1");
            orders.put(large + "a", "1");
            orders.put(large + "b", "1");
            orders.put("small", "2");
            orders.put(large + "a", null);
            orders.seal();
            List<RetentionPolicy> tiny =
                    List.of(TinyCompaction.of(256, orders.settings().values()));
            orders.check(tiny);
            assertThat(orders.offsets()).containsExactly(2L, 3L, 4L);
            orders.check(tiny);
            assertThat(orders.offsets()).containsExactly(2L, 3L);
        }
    }

    private static void putKeys(ClockedPartition orders, int count) throws IOException {
        for (int key = 0; key < count; key++) {
            orders.put("key" + key, "x".repeat(100));
        }
        orders.seal();
    }
}
