package io.backspool.internal.ingest;

import io.backspool.internal.cleaner.BackgroundBudget;
import io.backspool.internal.cleaner.BackgroundCleaner;
import io.backspool.internal.cleaner.StoreBudget.SourceTopics;
import io.backspool.internal.config.NameSuggestions;
import io.backspool.internal.config.Setting;
import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.LocalPathCheck;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.remote.OpenBucket;
import io.backspool.internal.upload.BackgroundUploader;
import io.backspool.internal.upload.UploadedPartition;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A store as one sink task has it open: it locks partitions for writing, and runs their log cleaner and their uploads. */
public final class IngestStore implements Closeable {
    /** Opens stores on the worker's own file system. */
    public static final Opener LOCAL = on(Disk.local());

    private final StoreWriter writer;
    private final BackgroundCleaner cleaner;
    private final BackgroundBudget budget;
    private final BackgroundUploader uploader;
    private final InstantSource clock;
    private final Map<TopicPartition, UploadedPartition> opening = new HashMap<>();
    private final Map<OpenBucket, BucketLookups> lookups = new HashMap<>();
    private volatile CompactedTopicFinder compacted = () -> new Compaction(topic -> true, topic -> false);

    private IngestStore(Disk disk, InstantSource clock, Path path, Config config) throws IOException {
        writer = StoreWriter.open(disk, clock, path, config.settings);
        cleaner = new BackgroundCleaner(clock);
        this.clock = clock;
        uploader = new BackgroundUploader(writer.directory(), config.settings, clock);
        budget = new BackgroundBudget(writer, config.settings, clock, () -> {
            Compaction found = compacted.find();
            return new SourceTopics(found.compacted(), found.undecided());
        });
    }

    /** Opens stores on a given disk, such as one that a test makes fail. */
    public static Opener on(Disk disk) {
        return (clock, path, config) -> new IngestStore(disk, clock, path, config);
    }

    /** Whether a local directory holds a store. One that holds something else is refused. */
    public static boolean exists(Path path) throws IOException {
        return StoreDirectory.exists(Disk.local(), path);
    }

    /** Starts to open a partition, so that several can wait for the disk together. */
    public void startOpen(String topic, int partition) throws IOException {
        SnapshotTopic.refuse(topic);
        TopicPartition name = new TopicPartition(topic, partition);
        writer.startOpen(name);
        uploader.open(name).ifPresent(upload -> opening.put(name, upload));
    }

    /** Locks and recovers a partition, and has it go on from its bucket. The listener is told of each record that is appended to it. */
    public StoreBackedPartition open(String topic, int partition, Consumer<IncomingRecord> onAppend)
            throws IOException {
        SnapshotTopic.refuse(topic);
        TopicPartition name = new TopicPartition(topic, partition);
        UploadedPartition upload = opening.remove(name);
        PartitionWriter opened = null;
        try {
            opened = writer.open(name);
            upload = upload == null ? uploader.open(name).orElse(null) : upload;
            return new StoreBackedPartition(opened, upload == null ? null : join(upload, opened), onAppend);
        } catch (IOException | RuntimeException e) {
            if (opened != null) {
                Closeables.closeAfter(e, opened);
            }
            if (upload != null) {
                upload.close();
            }
            throw e;
        }
    }

    private PartitionBucket join(UploadedPartition upload, PartitionWriter partition) throws IOException {
        upload.join(partition);
        return new PartitionBucket(
                upload,
                partition,
                lookups.computeIfAbsent(upload.bucket(), bucket -> new BucketLookups(bucket, clock, upload::isAway)));
    }

    /** Uploads on the interval from now on, if any topic has a {@code remote.url}. */
    public void startUploads() {
        uploader.start();
    }

    /** Uploads all that is new, and waits for that. A simulation calls it in place of the timer. */
    public void uploadNow() {
        uploader.uploadNow();
    }

    /** How often an upload has failed. Any thread may ask. */
    public long uploadFailures() {
        return uploader.failures();
    }

    /** Applies retention to a partition in the background, now and then on its interval until it closes. */
    public void startCleaning(StoreBackedPartition partition) {
        budget.add(partition.writer().partition());
        cleaner.add(partition.writer());
    }

    /** Keeps the store within {@code store.max.bytes}, if that is set, from now on. */
    public void startBudget(CompactedTopicFinder finder) {
        compacted = finder;
        budget.start();
    }

    /** What the last check of {@code store.max.bytes} left. Any thread may ask. */
    public BudgetStats budgetStats() {
        BackgroundBudget.Reading last = budget.reading();
        return new BudgetStats(last.checkedMillis(), last.storedBytes(), last.oldestMillis(), last.excessBytes());
    }

    /** Applies retention to a partition that is not open, to make room on a full disk. */
    public void cleanPaused(String topic, int partition) {
        cleaner.cleanPaused(writer, new TopicPartition(topic, partition));
    }

    /** How often cleaning has failed. Any thread may ask. */
    public long cleanerErrors() {
        return cleaner.errors() + budget.errors();
    }

    @Override
    public void close() throws IOException {
        budget.close();
        cleaner.close();
        Closeables.closeAll(List.of(writer, uploader));
    }

    /** The whole store's size, its oldest time that is not spared, and the bytes over budget that cannot be deleted. */
    public record BudgetStats(long checkedMillis, long storedBytes, long oldestMillis, long excessBytes) {}

    /** The topics that are compacted in Kafka, and those of which that is not known yet. */
    public record Compaction(Predicate<String> compacted, Predicate<String> undecided) {}

    /** Tells the budget what the store cannot know by itself. */
    public interface CompactedTopicFinder {
        /** What is known now. */
        Compaction find() throws IOException;
    }

    /** Where a task gets its store from. */
    public interface Opener {
        /** Opens a store, and creates it if the directory is missing or empty. */
        IngestStore open(InstantSource clock, Path path, Config config) throws IOException;
    }

    /** The store's share of a connector's settings, validated. */
    public static final class Config {
        private final StoreSettings settings;

        /** Parses the store's settings among a connector's, which has the given names for its own. */
        public Config(Map<String, String> all, Set<String> connectorNames) {
            settings = StoreSettings.parseAmong(all, connectorNames);
        }

        /** What the constructor would refuse: a message for each setting's name. */
        public static Map<String, String> problems(Map<String, String> all, Set<String> connectorNames) {
            return StoreSettings.problemsAmong(all, connectorNames);
        }

        /** Declares each of the store's settings. */
        public static void define(Definition definition) {
            for (Setting setting : Setting.values()) {
                definition.define(setting.key(), setting.numeric(), setting.defaultValue(), setting.description());
            }
        }

        /** Whether any topic has a {@code remote.url}. */
        public boolean uploads() {
            return !settings.uploads().isEmpty();
        }

        /** The known name that a misspelt one was probably meant to be. */
        public static Optional<String> nearest(String name, Set<String> known) {
            return NameSuggestions.nearest(name, known);
        }

        /** The absolute path of a store's directory. A URL is refused. */
        public static Path directory(String text) {
            return LocalPathCheck.parse(text).toAbsolutePath();
        }

        /** Refuses a topic that no partition's directory can be named after, and the reserved one. */
        public static void checkTopic(String topic) {
            TopicPartition.checkTopic(topic);
            SnapshotTopic.refuse(topic);
        }
    }

    /** The connector's list of settings, to which the store adds its own. */
    public interface Definition {
        /** Adds a setting, whose value is a whole number or else text. */
        void define(String name, boolean numeric, String defaultValue, String description);
    }
}
