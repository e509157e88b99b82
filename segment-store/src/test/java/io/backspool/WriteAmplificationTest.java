package io.backspool;

import static io.backspool.SampleStores.files;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.log.IndexRebuilder;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.Progress;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Maintenance of three times the segments writes three times the bytes. */
class WriteAmplificationTest {
    private static final int SEGMENTS = Boolean.getBoolean("backspool.full") ? 500 : 200;
    private static final int PER_SEGMENT = 4;
    private static final TopicPartition ORDERS = new TopicPartition(SampleStores.TOPIC, 0);
    private static final StoreSettings SETTINGS = StoreSettings.parse(
            Map.of("segment.bytes", "1024", "compression.type", "none", "retention.policy", "compact"));

    @TempDir
    Path dir;

    private final MeteredDisk space = new MeteredDisk();

    private interface Maintenance {
        void run(Path store, int segments) throws IOException;
    }

    /** One record goes from every segment, or from every second one so that no two are rewritten together. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void compaction(int every) throws IOException {
        assertLinear(every, (store, segments) -> {
            new Cleanup(StoreDirectory.open(space.disk(), store), SETTINGS, topic -> true, InstantSource.system())
                    .execute(step -> {});
            assertThat(SampleStores.replay(store)).hasSize(segments * PER_SEGMENT - segments / every + 1);
        });
    }

    @Test
    void reindexingByAWriter() throws IOException {
        assertLinear(1, (store, segments) -> {
            deleteIndexes(store);
            try (StoreWriter writer = open(store)) {
                PartitionWriter orders = writer.open(ORDERS);
                new IndexRebuilder(
                                orders.partition(), orders.partition().writers().get(0), /* checksums= */ true)
                        .finish();
            }
            assertThat(files(store, ".index")).hasSize(segments);
        });
    }

    @Test
    void reindexingByRepair() throws IOException {
        assertLinear(1, (store, segments) -> {
            deleteIndexes(store);
            new Repair(StoreDirectory.open(space.disk(), store), Map.of(), Progress.NONE).execute(line -> {});
            assertThat(files(store, ".index")).hasSize(segments);
        });
    }

    @Test
    void compactionNeedsLittleSpareSpace() throws IOException {
        Path store = write(SEGMENTS, 1);
        int[] mostStaged = {0};
        space.hook((call, file) -> {
            if (call.equals("rename") && file.endsWith("manifest.new")) {
                mostStaged[0] = Math.max(mostStaged[0], (int) files(store, "").stream()
                        .filter(name -> name.toString().contains(".log."))
                        .count());
            }
        });

        new Cleanup(StoreDirectory.open(space.disk(), store), SETTINGS, topic -> true, InstantSource.system())
                .execute(step -> {});

        assertThat(mostStaged[0]).isBetween(1, SEGMENTS / 7);
    }

    private void assertLinear(int every, Maintenance work) throws IOException {
        long small = written(SEGMENTS, every, work);

        assertThat(written(3 * SEGMENTS, every, work) / (double) small).isLessThan(3.3);
    }

    private long written(int segments, int every, Maintenance work) throws IOException {
        Path store = write(segments, every);
        long before = space.written();
        work.run(store, segments);
        return space.written() - before;
    }

    private Path write(int segments, int every) throws IOException {
        Path store = dir.resolve("store-" + segments);
        try (StoreWriter writer = open(store)) {
            PartitionWriter orders = writer.open(ORDERS);
            for (int offset = 0; offset < segments * PER_SEGMENT; offset++) {
                int key = offset % (every * PER_SEGMENT) == 0 ? -1 : offset;
                byte[] keyBytes = ByteBuffer.allocate(4).putInt(key).array();
                orders.append(offset, offset, TimestampType.CREATE, keyBytes, new byte[210], List.of());
            }
        }
        assertThat(files(store, ".log")).hasSize(segments);
        return store;
    }

    private static void deleteIndexes(Path store) throws IOException {
        for (Path index : files(store, ".index")) {
            Files.delete(index);
        }
    }

    private StoreWriter open(Path store) throws IOException {
        return StoreWriter.open(space.disk(), InstantSource.system(), store, SETTINGS);
    }
}
