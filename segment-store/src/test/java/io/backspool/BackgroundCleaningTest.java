package io.backspool;

import static io.backspool.SampleStores.files;
import static io.backspool.SampleStores.records;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.internal.cleaner.BackgroundCleaner;
import io.backspool.internal.cleaner.RetentionEnforcer;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.log.IndexRebuilder;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nothing else that the cleaner's thread has to do keeps retention from its turn. */
class BackgroundCleaningTest {
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "2000");
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final TopicPartition AUDIT = new TopicPartition("audit", 0);

    @TempDir
    Path store;

    private final MeteredDisk space = new MeteredDisk();
    private final InstantSource clock = InstantSource.system();

    @Test
    void generationThatCannotBeRecoveredHoldsUpNoOtherAndExpiresToo() throws IOException {
        write(ORDERS, 3);
        Path oldest = store.resolve("orders-0");
        space.hook((call, file) -> {
            if (call.equals("create") && oldest.equals(file.getParent())) {
                throw new IOException("Input/output error");
            }
        });

        try (BackgroundCleaner cleaner = new BackgroundCleaner(clock);
                StoreWriter writer = open(Map.of("retention.bytes", "1"))) {
            cleaner.add(writer.open(ORDERS));

            patiently().until(() -> logs(oldest.resolve("gen-2")) == 1);
            assertThat(logs(oldest.resolve("gen-1"))).isOne();
            assertThat(logs(oldest)).isOne();
            assertThat(cleaner.errors()).isOne();
        }
        assertThat(SampleStores.replay(store, Query.allTopics(), new ArrayList<>()))
                .extracting(ArchivedRecord::generation)
                .contains(0, 1, 2);
    }

    @Test
    void retentionGoesBeforeAndBetweenTheChecksOfIndexes() throws IOException {
        write(AUDIT, 1);
        write(ORDERS, 1);
        List<Long> logsLeft = new CopyOnWriteArrayList<>();
        AtomicBoolean added = new AtomicBoolean();

        try (BackgroundCleaner cleaner = new BackgroundCleaner(clock);
                StoreWriter writer = open(Map.of(
                        "override.a.topics.regex", "orders",
                        "override.a.retention.bytes", "5000"))) {
            PartitionWriter audit = writer.open(AUDIT);
            PartitionWriter orders = writer.open(ORDERS);
            long sealed = logs(store.resolve("audit-0")) - 1;
            // The other partition is assigned just as the first index is read.
            space.hook((call, file) -> {
                if (call.equals("map") && file.toString().endsWith(".index")) {
                    logsLeft.add(logs(store.resolve("orders-0")));
                    if (!added.getAndSet(true)) {
                        cleaner.add(orders);
                    }
                }
            });
            cleaner.add(audit);

            patiently().until(() -> logsLeft.size() > sealed);
        }
        assertThat(logsLeft.get(0)).isGreaterThan(10);
        assertThat(logsLeft.subList(1, logsLeft.size())).allMatch(logs -> logs <= 4);
    }

    @Test
    void indexesAreRebuiltThoughSegmentsExpireMeanwhile() throws IOException {
        write(ORDERS, 1);
        List<Path> indexes = files(store, ".index");
        Path lost = indexes.get(indexes.size() - 2);
        Files.delete(indexes.get(0));
        Files.delete(lost);

        try (StoreWriter writer = open(Map.of("retention.bytes", "10000"))) {
            LockedPartition partition = writer.open(ORDERS).partition();
            LogWriter log = partition.writers().get(0);
            IndexRebuilder check = new IndexRebuilder(partition, log, /* checksums= */ true);
            boolean more = check.next();
            assertThat(files(store, "")).anyMatch(file -> file.toString().contains(".index."));

            new RetentionEnforcer(partition.settings().newRetentionPolicies(), clock, false, step -> {})
                    .apply(partition, log);
            while (more) {
                more = check.next();
            }
        }

        assertThat(lost).exists();
        assertThat(files(store, ".log")).hasSizeLessThan(indexes.size() * 2 / 3);
        assertThat(files(store, "")).noneMatch(file -> file.toString().contains("index."));
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofSeconds(30));
    }

    private void write(TopicPartition name, int generations) throws IOException {
        try (StoreWriter writer = open(SMALL)) {
            PartitionWriter partition = writer.open(name);
            for (int generation = 0; generation < generations; generation++) {
                if (generation > 0) {
                    partition.startGeneration(generation);
                }
                for (ArchivedRecord record : records(0, 200)) {
                    partition.append(
                            record.offset(), record.timestamp(), TimestampType.CREATE, null, record.value(), List.of());
                }
            }
        }
    }

    private StoreWriter open(Map<String, String> settings) throws IOException {
        return StoreWriter.open(space.disk(), clock, store, StoreSettings.parse(settings));
    }

    private static long logs(Path directory) throws IOException {
        try (var names = Files.list(directory)) {
            return names.filter(file -> file.toString().endsWith(".log")).count();
        }
    }
}
