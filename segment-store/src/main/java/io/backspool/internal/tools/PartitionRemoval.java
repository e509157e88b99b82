package io.backspool.internal.tools;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.Manifest;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.SegmentDiscovery;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Deletes generations of partitions on a user's request, and removes them from the store's expected partitions. */
public final class PartitionRemoval {
    private final StoreDirectory store;
    private final Disk disk;

    private PartitionRemoval(StoreDirectory store) {
        this.store = store;
        disk = store.disk();
    }

    /** Locks all of the partitions, and then removes those of their generations that are named. */
    public static void run(StoreDirectory store, Map<TopicPartition, Set<Integer>> generations) throws IOException {
        PartitionRemoval removal = new PartitionRemoval(store);
        List<Closeable> locks = new ArrayList<>();
        try {
            for (TopicPartition partition : generations.keySet()) {
                // A full disk has no room to make a deleted directory again, and no writer has one that is missing.
                if (store.disk().isDirectory(store.generation(partition, 0).path())) {
                    locks.add(store.lock(partition));
                }
            }
            for (Map.Entry<TopicPartition, Set<Integer>> chosen : generations.entrySet()) {
                removal.remove(chosen.getKey(), chosen.getValue());
            }
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, () -> Closeables.closeAll(locks));
            throw e;
        }
        Closeables.closeAll(locks);
    }

    private void remove(TopicPartition partition, Set<Integer> chosen) throws IOException {
        GenerationDirectory root = store.generation(partition, 0);
        boolean keepsLater = false;
        for (GenerationDirectory generation : store.generations(partition)) {
            if (chosen.contains(generation.generation())) {
                empty(generation);
                if (generation.generation() > 0) {
                    deleteDirectory(generation.path());
                }
            } else {
                keepsLater |= generation.generation() > 0;
            }
        }
        if (!keepsLater && hasNeverHeldRecords(root)) {
            empty(root);
            disk.delete(store.lockFile(partition));
            deleteDirectory(root.path());
        }
    }

    private static boolean hasNeverHeldRecords(GenerationDirectory directory) throws IOException {
        ManifestState contents = SegmentDiscovery.of(directory, Manifest.read(directory, null), 0)
                .state();
        return contents.lastOffset() < 0 && contents.notes().isEmpty();
    }

    /** The manifest and the expected entry go last, so that a crash leaves damage and not a shorter partition. */
    private void empty(GenerationDirectory generation) throws IOException {
        if (disk.isDirectory(generation.path())) {
            Path lock = store.lockFile(new TopicPartition(generation.topic(), generation.partition()));
            for (String name : generation.names()) {
                Path file = generation.path().resolve(name);
                if (!file.equals(generation.manifest()) && !file.equals(lock) && !disk.isDirectory(file)) {
                    disk.delete(file);
                }
            }
            disk.syncDirectory(generation.path());
            disk.delete(generation.manifest());
            disk.syncDirectory(generation.path());
        }
        store.expected().remove(generation);
    }

    private void deleteDirectory(Path directory) throws IOException {
        if (disk.isDirectory(directory)) {
            disk.delete(directory);
            disk.syncDirectory(requireNonNull(directory.toAbsolutePath().getParent()));
        }
    }
}
