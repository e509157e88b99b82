package io.backspool.internal.cleaner;

import static io.backspool.internal.cleaner.ClockedPartition.HOUR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Query;
import io.backspool.internal.config.ProviderException;
import io.backspool.internal.providers.TinyCompaction;
import io.backspool.model.ArchivedRecord;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories, compacted in rounds that may be cut short, against a map. */
class CompactionPropertyTest {
    private static final int ROUNDS = 6;
    private static final long TOMBSTONE_MILLIS = 2 * HOUR;

    @TempDir
    Path store;

    static LongStream seeds() {
        return LongStream.range(0, Boolean.getBoolean("backspool.full") ? 300 : 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void compactionKeepsWhatAMapKeeps(long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        try (ClockedPartition orders = new ClockedPartition(
                store,
                "segment.bytes=1024",
                "min.cleanable.dirty.ratio=0",
                "delete.retention.ms=" + TOMBSTONE_MILLIS,
                "compression.type=" + (random.nextBoolean() ? "none" : "zstd"))) {
            RetentionPolicy policy = TinyCompaction.of(
                    256 << random.nextInt(6), orders.settings().values());
            int keys = random.nextInt(1, 60);
            for (int round = 0; round < ROUNDS; round++) {
                appendSome(orders, random, keys);
                if (random.nextInt(3) == 0) {
                    checkCutShort(orders, policy, random.nextInt(150));
                    orders.restart();
                } else {
                    orders.check(List.of(policy));
                }
                assertNothingNeededIsLost(orders);
                orders.pass(random.nextLong(2 * HOUR));
            }
            orders.seal();
            orders.check(List.of(policy));
            orders.pass(TOMBSTONE_MILLIS);
            orders.check(List.of(policy));

            List<ArchivedRecord> expected = live(orders.appended());
            assertThat(orders.records()).isEqualTo(expected);
            long from = orders.appended()
                    .get(random.nextInt(orders.appended().size()))
                    .timestamp();
            assertThat(orders.replay(Query.allTopics().from(Instant.ofEpochMilli(from))))
                    .isEqualTo(expected.stream()
                            .filter(record -> record.timestamp() >= from)
                            .toList());
        }
    }

    private static void appendSome(ClockedPartition orders, SplittableRandom random, int keys) throws IOException {
        for (int left = random.nextInt(1, 80); left > 0; left--) {
            int key = random.nextInt(keys);
            long offset = orders.writer().lastOffset() + random.nextInt(1, 4);
            orders.append(
                    offset,
                    orders.now(),
                    random.nextInt(12) == 0 ? null : "k".repeat(key % 20) + key,
                    random.nextInt(4) == 0 ? null : "value " + offset + ".".repeat(random.nextInt(100)));
            if (random.nextInt(5) == 0) {
                orders.writer().flush();
            }
        }
    }

    private static void assertNothingNeededIsLost(ClockedPartition orders) throws IOException {
        List<ArchivedRecord> stored = orders.records();
        assertThat(stored).isSubsetOf(orders.appended());
        assertThat(live(stored)).isEqualTo(live(orders.appended()));
        assertThat(latest(orders.appended()))
                .filteredOn(record -> orders.now() - record.timestamp() < TOMBSTONE_MILLIS)
                .isSubsetOf(stored);
    }

    /** The last record of each key, and those that have none, in order. */
    private static List<ArchivedRecord> latest(List<ArchivedRecord> records) {
        Map<Object, ArchivedRecord> byKey = new HashMap<>();
        for (ArchivedRecord record : records) {
            byte[] key = record.key();
            byKey.put(key == null ? record.offset() : new String(key, UTF_8), record);
        }
        return byKey.values().stream()
                .sorted(Comparator.comparingLong(ArchivedRecord::offset))
                .toList();
    }

    private static List<ArchivedRecord> live(List<ArchivedRecord> records) {
        return latest(records).stream()
                .filter(record -> record.key() == null || record.value() != null)
                .toList();
    }

    /** Stops rewriting after some records, which leaves some segments replaced and the memo as it was. */
    private static void checkCutShort(ClockedPartition orders, RetentionPolicy policy, int records) throws IOException {
        AtomicInteger left = new AtomicInteger(records);
        RetentionPolicy failing = new RetentionPolicy() {
            @Override
            public String name() {
                return policy.name();
            }

            @Override
            public void plan(Partition partition, Plan plan) throws IOException {
                policy.plan(partition, (Plan) Proxy.newProxyInstance(
                        Plan.class.getClassLoader(), new Class<?>[] {Plan.class}, (self, method, args) -> {
                            if (method.getName().equals("rewrite") && args[1] instanceof RecordFilter keep) {
                                args[1] = (RecordFilter) record -> {
                                    if (left.getAndDecrement() == 0) {
                                        throw new IllegalStateException("cut short");
                                    }
                                    return keep.test(record);
                                };
                            }
                            return method.invoke(plan, args);
                        }));
            }
        };
        try {
            orders.check(List.of(failing));
        } catch (ProviderException e) {
            assertThat(e).hasRootCauseMessage("cut short");
        }
    }
}
