package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.LocalPathCheck;
import io.backspool.internal.record.RecordLimits;
import io.backspool.internal.segment.ExpectedPartitions;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.model.BadInputException;
import io.backspool.model.LockedException;
import io.backspool.model.NewerFormatException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The layout of a store: a directory for each partition, and inside it one for each generation after the first. */
public record StoreDirectory(Disk disk, Path path) {
    private static final Pattern GENERATION = Pattern.compile("gen-[1-9]\\d{0,8}");
    private static final Set<String> BROKERS_FILES = Set.of("meta.properties", "recovery-point-offset-checkpoint");
    private static final Set<String> BROKERS_PARTITION_FILES = Set.of("partition.metadata", "leader-epoch-checkpoint");

    /**
     * Whether there is a store here. There is none in a directory that is missing or empty.
     *
     * @throws BadInputException if something else is there
     * @throws NewerFormatException if a later release wrote it
     */
    public static boolean exists(Disk disk, Path path) throws IOException {
        LocalPathCheck.check(path);
        // In this order, a directory that another task creates between the two looks is not taken for a file.
        if (disk.size(path) == Disk.ABSENT) {
            return false;
        }
        if (!disk.isDirectory(path)) {
            throw new BadInputException(path + " is not a Backspool store: it is a file, not a directory.");
        }
        if (StoreMarker.isIn(disk, path)) {
            return true;
        }
        if (isBrokers(disk, path)) {
            throw new BadInputException(path + " is a Kafka broker's log directory, which Backspool only reads: use"
                    + " replay, ls, timeline, verify or dump."
                    + " To make a store of it, replay it into `backspool import`.");
        }
        List<String> others = disk.list(path).stream()
                .filter(name -> !name.equals("lost+found") && !name.startsWith(StoreMarker.NAME))
                .sorted()
                .toList();
        // Another process may have created the store since the first look.
        if (others.isEmpty() || StoreMarker.isIn(disk, path)) {
            return !others.isEmpty();
        }
        throw new BadInputException(path + " is not a Backspool store: it holds other files (such as " + others.get(0)
                + ") and no " + StoreMarker.NAME + ". " + hint(disk, path, others));
    }

    /** Whether this is a broker's log directory, or holds partitions that were copied from one. */
    public static boolean isBrokers(Disk disk, Path path) throws IOException {
        LocalPathCheck.check(path);
        if (!disk.isDirectory(path) || disk.size(path.resolve(StoreMarker.NAME)) != Disk.ABSENT) {
            return false;
        }
        for (String name : disk.list(path)) {
            if (BROKERS_FILES.contains(name)) {
                return true;
            }
            Path child = path.resolve(name);
            if (TopicPartition.parse(name).isPresent()
                    && disk.isDirectory(child)
                    && disk.list(child).stream().anyMatch(BROKERS_PARTITION_FILES::contains)) {
                return true;
            }
        }
        return false;
    }

    private static String hint(Disk disk, Path path, List<String> names) throws IOException {
        Path parent = path.toAbsolutePath().getParent();
        if (parent != null && disk.size(parent.resolve(StoreMarker.NAME)) != Disk.ABSENT) {
            return "The store is " + parent + ".";
        }
        if (names.contains("catalogs")) {
            return "It looks like a bucket: to read it, name "
                    + path.toAbsolutePath().toUri() + ".";
        }
        if (parent != null && names.stream().anyMatch(BROKERS_PARTITION_FILES::contains)) {
            return "It is one partition of a broker: to read it, name " + parent + ".";
        }
        return names.stream().anyMatch(name -> TopicPartition.parse(name).isPresent())
                ? StoreMarker.advice()
                : "Name a store, or an empty directory for a new one.";
    }

    /** An existing store. */
    public static StoreDirectory open(Disk disk, Path path) throws IOException {
        if (!exists(disk, path)) {
            throw new BadInputException(path + " is not a Backspool store: "
                    + (disk.isDirectory(path) ? "it is empty." : "there is no such directory."));
        }
        return new StoreDirectory(disk, path);
    }

    /** The store, which is created if there is none. */
    public static StoreDirectory create(Disk disk, Path path) throws IOException {
        if (!exists(disk, path)) {
            createDurably(disk, path.toAbsolutePath());
            StoreMarker.write(disk, path, StoreMarker.LOCAL_VERSION);
        }
        // An earlier writer may have stopped before it synced the marker's name, and a crash must not keep a
        // partition's directory and lose the marker.
        disk.syncDirectory(path);
        StoreDirectory store = new StoreDirectory(disk, path);
        store.expected().attempt(store::registerAll);
        return store;
    }

    /** Raises the format version to that of a store with a bucket, durably. */
    void allowBucket() throws IOException {
        if (StoreMarker.version(disk, path) < StoreMarker.BUCKET_VERSION) {
            StoreMarker.write(disk, path, StoreMarker.BUCKET_VERSION);
            disk.syncDirectory(path);
        }
    }

    /** The record of the generations that the store should hold. */
    public ExpectedPartitions expected() {
        return new ExpectedPartitions(disk, path);
    }

    /** Records the partitions that no writer has recorded yet, such as those of an earlier release or of a copy. */
    public void registerAll() throws IOException {
        Set<String> known = new HashSet<>(expected().partitions(0));
        IoRunnable.runAll(parse(disk.list(path)).stream()
                .filter(partition -> !known.contains(partition.toString()))
                .<IoRunnable>map(partition -> () -> register(partition))
                .toList());
    }

    private void register(TopicPartition partition) throws IOException {
        List<GenerationDirectory> generations = new ArrayList<>(generations(partition));
        // Generation 0 stands for the whole partition, so it goes last.
        Collections.reverse(generations);
        for (GenerationDirectory generation : generations) {
            // A log is created only once its directory and the first manifest are durable.
            if (generation.names().stream().anyMatch(name -> name.endsWith(SegmentFileNames.LOG))) {
                expected().add(generation);
            }
        }
    }

    /** Creates a directory and those above it, so that a crash loses none. */
    public static void createDurably(Disk disk, Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent == null) {
            return;
        }
        // The deepest directory that exists is synced too: an earlier attempt may have stopped just after creating it.
        boolean existed = disk.isDirectory(directory);
        if (!existed) {
            createDurably(disk, parent);
            disk.createDirectory(directory);
        }
        try {
            disk.syncDirectory(parent);
        } catch (AccessDeniedException e) {
            // A directory that an operator prepared may well sit in one that this user cannot read.
            if (!existed) {
                throw e;
            }
        }
    }

    /** The partitions, sorted, with those that have been deleted but not dropped. */
    public List<TopicPartition> partitions() throws IOException {
        SortedSet<TopicPartition> partitions = new TreeSet<>(parse(disk.list(path)));
        partitions.addAll(parse(expected().partitions(0)));
        for (int generation : laterGenerations(expected().generations())) {
            partitions.addAll(parse(expected().partitions(generation)));
        }
        return List.copyOf(partitions);
    }

    private static List<TopicPartition> parse(List<String> names) {
        return names.stream()
                .flatMap(name -> TopicPartition.parse(name).stream())
                .toList();
    }

    /**
     * A partition's generations, oldest first, with those that have been deleted but not dropped. There are none if
     * the store neither has nor misses its directory.
     */
    public List<GenerationDirectory> generations(TopicPartition partition) throws IOException {
        GenerationDirectory first = generation(partition, 0);
        SortedSet<Integer> numbers = new TreeSet<>();
        if (disk.isDirectory(first.path())) {
            numbers.add(0);
            numbers.addAll(laterGenerations(first.names()));
        } else if (expected().contains(first)) {
            numbers.add(0);
        }
        for (int generation : laterGenerations(expected().generations())) {
            if (expected().contains(generation(partition, generation))) {
                numbers.add(generation);
            }
        }
        return numbers.stream().map(number -> generation(partition, number)).toList();
    }

    private static List<Integer> laterGenerations(List<String> names) {
        return names.stream()
                .filter(name ->
                        name.startsWith("gen-") && GENERATION.matcher(name).matches())
                .map(name -> Integer.parseInt(name.substring("gen-".length())))
                .toList();
    }

    /** Where a generation lies, whether or not it exists. */
    public GenerationDirectory generation(TopicPartition partition, int generation) {
        RecordLimits.checkGeneration(generation);
        Path root = path.resolve(partition.toString());
        Path directory = generation == 0 ? root : root.resolve(GenerationDirectory.generationName(generation));
        return new GenerationDirectory(disk, path, directory, partition.topic(), partition.partition(), generation);
    }

    /** Creates a partition's directory if need be, and takes its lock. It waits only for a borrower. */
    public Closeable lock(TopicPartition partition) throws IOException {
        refuseCaseClash(partition);
        Path root = path.resolve(partition.toString());
        // Locking asks nothing of a full disk.
        if (!disk.isDirectory(root)) {
            disk.createDirectory(root);
        }
        return PartitionLocks.own(disk, lockFile(partition))
                .orElseThrow(
                        () -> new LockedException(root + " is locked by another writer, such as a running connector."
                                + " Stop that writer, or wait for it to let go."));
    }

    /** The file that a partition's writer locks. */
    public Path lockFile(TopicPartition partition) {
        return path.resolve(partition.toString()).resolve("lock");
    }

    private void refuseCaseClash(TopicPartition partition) throws IOException {
        if (disk.size(path.resolve(StoreMarker.NAME.toUpperCase(Locale.ROOT))) == Disk.ABSENT) {
            return;
        }
        for (TopicPartition other : partitions()) {
            if (other.topic().equalsIgnoreCase(partition.topic())
                    && !other.topic().equals(partition.topic())) {
                throw new BadInputException("The topics " + partition.topic() + " and " + other.topic() + " differ only"
                        + " in letter case, which the file system of " + path + " ignores. Archive one elsewhere.");
            }
        }
    }
}
