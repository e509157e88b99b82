package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Real stores that each archive stretches of one made-up topic at their own pace, with plain sets of what they hold. */
final class ModelStores {
    private static final int PARTITIONS = 2;
    private static final int RECORDS = 3000;
    private static final int KEYS = 25;
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "1500");

    /** One generation of one partition in one store. */
    record Log(int store, int partition, int generation) {}

    /** Whether the topic's offsets have holes, and what cleans the stores. */
    record Traits(boolean holes, boolean expires, boolean compacts) {}

    private static final class Store {
        private final Set<ArchivedRecord> held = new HashSet<>();
        private final Set<ArchivedRecord> uncompacted = new HashSet<>();

        /** For each partition, the index in the source of the next record to archive. */
        private final int[] next = new int[PARTITIONS];
    }

    private final Random random;
    private final Traits traits;
    private final List<Path> paths = new ArrayList<>();
    private final List<Store> stores = new ArrayList<>();
    private final List<List<ArchivedRecord>> source = new ArrayList<>();
    private final Map<Log, List<ArchivedRecord>> appended = new HashMap<>();
    private final Set<ArchivedRecord> compacted = new HashSet<>();
    private int removals;

    ModelStores(Path directory, int count, Traits traits, Random random) throws IOException {
        this.random = random;
        this.traits = traits;
        for (int partition = 0; partition < PARTITIONS; partition++) {
            source.add(produce(partition));
        }
        for (int store = 0; store < count; store++) {
            paths.add(directory.resolve("store-" + store));
            stores.add(new Store());
            archive(store);
        }
    }

    static String key(int number) {
        return "key-" + number;
    }

    /** The second partition's topic is recreated early on. */
    private List<ArchivedRecord> produce(int partition) {
        List<ArchivedRecord> records = new ArrayList<>();
        long offset = 0;
        for (int i = 0; i < RECORDS; i++) {
            int generation = partition == 1 && i >= 100 ? 1 : 0;
            offset = partition == 1 && i == 100 ? 0 : offset;
            records.add(ArchivedRecord.builder("orders", partition)
                    .generation(generation)
                    .offset(offset)
                    .timestamp(Math.max(0, i - random.nextInt(random.nextInt(20) == 0 ? 100 : 4)))
                    .key(key(random.nextInt(KEYS)).getBytes(UTF_8))
                    .value(random.nextInt(12) == 0 ? null : (i + " ").repeat(20).getBytes(UTF_8))
                    .build());
            offset += traits.holes() && random.nextInt(4) == 0 ? 2 : 1;
        }
        return records;
    }

    /** Makes one store archive more, be cleaned, or be repacked. */
    void change() throws IOException {
        int store = random.nextInt(stores.size());
        int choice = random.nextInt(5);
        if (choice == 0 && traits.expires()) {
            expire(store);
        } else if (choice <= 1 && traits.compacts()) {
            if (random.nextBoolean()) {
                archive(store);
            }
            compact(store);
        } else if (choice == 2 && random.nextBoolean()) {
            assertThat(clean(store, Map.of())).as("what repacking has removed").isEmpty();
        } else {
            archive(store);
        }
    }

    private void archive(int index) throws IOException {
        Store store = stores.get(index);
        List<ArchivedRecord> records = new ArrayList<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            // Another worker had the partition meanwhile.
            int skipped = stores.size() > 1 && random.nextInt(3) == 0 ? random.nextInt(40) : 0;
            int from = Math.min(store.next[partition] + skipped, RECORDS);
            store.next[partition] = Math.min(from + random.nextInt(45), RECORDS);
            records.addAll(source.get(partition).subList(from, store.next[partition]));
        }
        if (random.nextBoolean()) {
            SampleStores.trickle(paths.get(index), SMALL, records);
        } else {
            try (ArchiveWriter writer = SampleStores.unsyncedWriter(paths.get(index), SMALL)) {
                SampleStores.append(writer, records);
            }
        }
        store.held.addAll(records);
        store.uncompacted.addAll(records);
        records.forEach(record -> appended.computeIfAbsent(
                        new Log(index, record.partition(), record.generation()), log -> new ArrayList<>())
                .add(record));
    }

    private void expire(int index) throws IOException {
        clean(index, Map.of("retention.bytes", String.valueOf(1 + random.nextInt(6000))));
        try (Archive archive = Archive.open(paths.get(index))) {
            archive.partitions()
                    .forEach(log -> stores.get(index)
                            .uncompacted
                            .removeIf(record -> record.partition() == log.partition()
                                    && record.generation() == log.generation()
                                    && record.offset() < log.firstOffset().orElse(Long.MAX_VALUE)));
        }
    }

    private void compact(int index) throws IOException {
        compacted.addAll(clean(
                index,
                Map.of("retention.policy", "compact", "min.cleanable.dirty.ratio", "0", "segment.bytes", "1500")));
    }

    /** Returns the records that went. Other tests hold cleaning to its rules, so the store itself is asked. */
    private Set<ArchivedRecord> clean(int index, Map<String, String> settings) throws IOException {
        SampleStores.unsyncedCleanup(paths.get(index), settings).execute(step -> {});
        Set<ArchivedRecord> held = stores.get(index).held;
        Set<ArchivedRecord> left = new HashSet<>(SampleStores.replay(paths.get(index)));
        assertThat(held.containsAll(left)).isTrue();
        Set<ArchivedRecord> gone = new HashSet<>(held);
        gone.removeAll(left);
        held.removeAll(gone);
        removals += gone.isEmpty() ? 0 : 1;
        return gone;
    }

    List<Path> paths() {
        return paths;
    }

    Set<ArchivedRecord> held() {
        return inAnyStore(store -> store.held);
    }

    /** What the stores would hold if none had been compacted. */
    Set<ArchivedRecord> uncompacted() {
        return inAnyStore(store -> store.uncompacted);
    }

    private Set<ArchivedRecord> inAnyStore(Function<Store, Set<ArchivedRecord>> records) {
        return stores.stream().map(records).flatMap(Set::stream).collect(Collectors.toSet());
    }

    /** All that each log was ever given, in order. */
    Map<Log, List<ArchivedRecord>> appended() {
        return appended;
    }

    /** What compaction has removed from some store. */
    Set<ArchivedRecord> compacted() {
        return compacted;
    }

    /** How many cleanings have removed a record. */
    int removals() {
        return removals;
    }

    /** A timestamp or offset up to about the newest that is archived. */
    int somewhere() {
        return random.nextInt(
                10 + stores.stream().mapToInt(store -> store.next[0]).max().orElseThrow());
    }
}
