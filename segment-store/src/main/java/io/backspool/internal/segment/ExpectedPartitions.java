package io.backspool.internal.segment;

import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoRunnable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A store's record of the generations that it should hold, by which a deleted one is noticed. Each has an empty file,
 * {@code partitions/gen-N/TOPIC-PARTITION}, so that writers in several processes need no lock and no disk block.
 */
public record ExpectedPartitions(Disk disk, Path store) {
    private static final Logger LOG = LoggerFactory.getLogger(ExpectedPartitions.class);

    /** The names of the generations that any partition has. */
    public List<String> generations() throws IOException {
        return list(root());
    }

    /** The names of the partitions that have a generation. */
    public List<String> partitions(int generation) throws IOException {
        return list(root().resolve(GenerationDirectory.generationName(generation)));
    }

    private List<String> list(Path directory) throws IOException {
        return disk.isDirectory(directory) ? disk.list(directory) : List.of();
    }

    /** Whether the store should hold a generation. */
    public boolean contains(GenerationDirectory directory) throws IOException {
        return disk.size(entry(directory)) != Disk.ABSENT;
    }

    /** Records a generation that has a durable manifest. No record rests on the entry, so it is not synced. */
    public void add(GenerationDirectory directory) throws IOException {
        try {
            if (!contains(directory)) {
                disk.createDirectory(root());
                disk.createDirectory(folder(directory));
                disk.create(entry(directory)).close();
            }
        } catch (FileAlreadyExistsException e) {
            LOG.debug("Another writer has just recorded {}", directory, e);
        }
    }

    /** Makes the entries durable, for a store that no writer may open again. The caller syncs the store's directory. */
    public void sync() throws IOException {
        List<String> generations = generations();
        for (String generation : generations) {
            disk.syncDirectory(root().resolve(generation));
        }
        if (!generations.isEmpty()) {
            disk.syncDirectory(root());
        }
    }

    /** Runs a step that adds entries. A writer goes on if it fails, as on a full disk, and the next one tries again. */
    public void attempt(IoRunnable additions) {
        try {
            additions.run();
        } catch (IOException e) {
            LOG.warn(
                    "{} cannot be brought up to date, so a deleted partition may go unnoticed: {}",
                    root(),
                    e.toString());
        }
    }

    /** Forgets a generation, durably. */
    public void remove(GenerationDirectory directory) throws IOException {
        if (contains(directory)) {
            disk.delete(entry(directory));
            disk.syncDirectory(folder(directory));
        }
    }

    private Path root() {
        return store.resolve("partitions");
    }

    private Path folder(GenerationDirectory directory) {
        return root().resolve(GenerationDirectory.generationName(directory.generation()));
    }

    private Path entry(GenerationDirectory directory) {
        return folder(directory).resolve(SnapshotTopic.directoryName(directory.topic(), directory.partition()));
    }
}
