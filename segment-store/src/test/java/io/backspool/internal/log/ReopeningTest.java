package io.backspool.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a writer reads when it opens a partition that was closed cleanly. */
class ReopeningTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    @TempDir
    Path store;

    /** The lowest position that was read, by file. */
    private final Map<Path, Long> readFrom = new HashMap<>();

    private final List<Path> listed = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"zoned", "kafka"})
    void onlyTheUnindexedTailOfTheActiveLogIsRead(String format) throws IOException {
        StoreSettings settings = StoreSettings.parse(Map.of("segment.bytes", "3000000", "index.format", format));
        SplittableRandom random = new SplittableRandom(1);
        byte[] value = new byte[1000];
        try (StoreWriter writer = StoreWriter.open(Disk.local(), InstantSource.system(), store, settings)) {
            PartitionWriter orders = writer.open(ORDERS);
            for (int offset = 0; offset < 8_000; offset++) {
                random.nextBytes(value);
                orders.append(offset, offset, TimestampType.CREATE, null, value, List.of());
            }
        }
        Path active;
        try (Stream<Path> files = Files.list(store.resolve("orders-0"))) {
            List<Path> logs = files.filter(ReopeningTest::isLog).sorted().toList();
            assertThat(logs).hasSize(3);
            active = logs.get(2);
        }

        try (StoreWriter writer = StoreWriter.open(watched(), InstantSource.system(), store, settings)) {
            PartitionWriter orders = writer.open(ORDERS);
            orders.restoreIndexes();
            assertThat(orders.lastOffset()).isEqualTo(7_999);
        }

        long length = Files.size(active);
        assertThat(length).isGreaterThan(2_000_000);
        assertThat(readFrom).containsKey(store.resolve("orders-0/manifest"));
        assertThat(readFrom.keySet().stream().filter(ReopeningTest::isLog)).isSubsetOf(List.of(active));
        assertThat(length - readFrom.getOrDefault(active, length))
                .as("bytes of the log")
                .isLessThan(128 << 10);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void theDirectoryIsListedOnceForItsGenerationsAndOnceForRecovery(int records) throws IOException {
        StoreSettings settings = StoreSettings.parse(Map.of());
        try (StoreWriter writer = StoreWriter.open(Disk.local(), InstantSource.system(), store, settings)) {
            PartitionWriter orders = writer.open(ORDERS);
            for (int offset = 0; offset < records; offset++) {
                orders.append(offset, offset, TimestampType.CREATE, null, null, List.of());
            }
        }

        try (StoreWriter writer = StoreWriter.open(watched(), InstantSource.system(), store, settings)) {
            writer.open(ORDERS);
        }

        assertThat(listed).filteredOn(store.resolve("orders-0")::equals).hasSize(2);
    }

    private static boolean isLog(Path file) {
        return file.toString().endsWith(".log");
    }

    private Disk watched() {
        return proxy(Disk.class, (self, method, args) -> {
            if (method.getName().equals("list")) {
                listed.add((Path) args[0]);
            }
            Object result = call(Disk.local(), method, args);
            return result instanceof DiskFile file ? watched(file, (Path) args[0]) : result;
        });
    }

    private DiskFile watched(DiskFile file, Path path) {
        return proxy(DiskFile.class, (self, method, args) -> {
            if (method.getName().equals("read") || method.getName().equals("fill")) {
                readFrom.merge(path, (Long) args[1], Math::min);
            }
            return call(file, method, args);
        });
    }

    private static Object call(Object target, java.lang.reflect.Method method, Object[] args) throws Throwable {
        try {
            return method.invoke(target, args);
        } catch (java.lang.reflect.InvocationTargetException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
