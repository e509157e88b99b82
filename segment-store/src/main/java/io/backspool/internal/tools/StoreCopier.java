package io.backspool.internal.tools;

import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreMarker;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.remote.BucketSource;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BadInputException;
import io.backspool.model.CheckpointSummary;
import io.backspool.model.Progress;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Copies a live store or a bucket for {@code checkpoint}, one generation of one partition at a time. */
public final class StoreCopier {
    private StoreCopier() {}

    /** Makes the copy, in a directory that is empty or missing and lies outside the store. */
    public static CheckpointSummary make(StoreDirectory store, Path destination, Progress progress) throws IOException {
        Disk disk = store.disk();
        Path target = resolve(disk, destination.toAbsolutePath());
        if (target.startsWith(disk.realPath(store.path()))) {
            throw new BadInputException(
                    destination + " lies inside the store " + store.path() + ". Name a directory outside it.");
        }
        StoreDirectory copy = new StoreDirectory(disk, target);
        return make(copy, destination, StoreMarker.version(disk, store.path()), () -> fill(store, copy, progress));
    }

    /** Makes a store of all that a bucket holds, in a directory that is empty or missing. */
    public static CheckpointSummary make(Disk disk, BucketAddress address, Path destination, Progress progress)
            throws IOException {
        try (BucketSource bucket = BucketSource.open(address)) {
            StoreDirectory copy = new StoreDirectory(disk, resolve(disk, destination.toAbsolutePath()));
            return make(copy, destination, StoreMarker.LOCAL_VERSION, () -> BucketCopier.fill(bucket, copy, progress));
        }
    }

    private static Totals make(StoreDirectory copy, Path destination, int version, IoCallable<Totals> fill)
            throws IOException {
        Disk disk = copy.disk();
        if (disk.isDirectory(copy.path()) && !disk.list(copy.path()).stream().allMatch("lost+found"::equals)) {
            throw new BadInputException(
                    destination + " is not empty. A checkpoint needs an empty or missing directory.");
        }
        StoreDirectory.createDurably(disk, copy.path());
        try {
            Totals total = fill.call();
            // The marker makes the copy a store, so all else is durable before it.
            copy.registerAll();
            copy.expected().sync();
            disk.syncDirectory(copy.path());
            StoreMarker.write(disk, copy.path(), version);
            disk.syncDirectory(copy.path());
            return total;
        } catch (IOException e) {
            String cause = e instanceof FileSystemException ? e.toString() : e.getMessage();
            throw new IOException("The checkpoint in " + destination + " is incomplete; delete it. " + cause, e);
        }
    }

    /** Where a path leads, though its end may not exist yet. */
    private static Path resolve(Disk disk, Path path) throws IOException {
        Path parent = path.getParent();
        if (parent == null) {
            return path;
        }
        Path resolved = resolve(disk, parent).resolve(path.getFileName()).normalize();
        if (disk.isDirectory(resolved)) {
            return disk.realPath(resolved);
        }
        if (disk.size(resolved) != Disk.ABSENT) {
            throw new BadInputException(path + " is a file. A checkpoint needs an empty or missing directory.");
        }
        return resolved;
    }

    private static Totals fill(StoreDirectory store, StoreDirectory copy, Progress progress) throws IOException {
        Disk disk = store.disk();
        Totals total = Totals.NONE;
        try (SegmentCache cache = new SegmentCache();
                AppendFiles files = new AppendFiles(disk)) {
            Collection<TopicPartition> partitions = store.partitions();
            int done = 0;
            progress.update(done, partitions.size());
            for (TopicPartition partition : partitions) {
                // They are listed before any is read, so each but the last has ended and the copy has no hole.
                List<GenerationDirectory> generations = store.generations(partition);
                for (GenerationDirectory source : generations) {
                    GenerationDirectory target = copy.generation(partition, source.generation());
                    disk.createDirectory(target.path());
                    total = total.plus(new LogCopier(new LogReader(source, cache), target).run(files));
                }
                if (generations.size() > 1) {
                    disk.syncDirectory(copy.generation(partition, 0).path());
                }
                progress.update(++done, partitions.size());
            }
        }

        return total;
    }

    /** What has been copied. */
    record Totals(
            int partitions, long segments, long records, long linkedBytes, long copiedBytes, List<String> problems)
            implements CheckpointSummary {
        static final Totals NONE = new Totals(0, 0, 0, 0, 0, List.of());

        Totals plus(CheckpointSummary other) {
            return new Totals(
                    partitions + other.partitions(),
                    segments + other.segments(),
                    records + other.records(),
                    linkedBytes + other.linkedBytes(),
                    copiedBytes + other.copiedBytes(),
                    Stream.concat(problems.stream(), other.problems().stream()).toList());
        }
    }
}
