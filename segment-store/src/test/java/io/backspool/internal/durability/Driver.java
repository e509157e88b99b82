package io.backspool.internal.durability;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.cleaner.BackgroundCleaner;
import io.backspool.internal.cleaner.BatchMerger;
import io.backspool.internal.cleaner.Repacker;
import io.backspool.internal.cleaner.RetentionEnforcer;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.IndexRebuilder;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.Segment;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One process that writes a store, and tells each partition's model what it offers and what is acknowledged. */
final class Driver implements Closeable {
    static final int SMALL_SEGMENTS = 1024;

    private static final Map<List<Integer>, StoreSettings> SETTINGS = new ConcurrentHashMap<>();
    private static final Path NEIGHBOUR = Path.of("/neighbour").toAbsolutePath();
    private static final int DESCRIPTORS = 128;

    private final SimulatedDisk disk;
    private final List<Model> models;
    private final int segmentBytes;
    private final Random random;
    private final Scheduler scheduler;
    private final InstantSource clock;
    private final Map<Model, PartitionWriter> writers = new LinkedHashMap<>();
    private @Nullable StoreWriter store;

    /** The partition that the current action is on. */
    private Model model;

    Driver(SimulatedDisk disk, Model model, long seed) {
        this(disk, List.of(model), seed, SMALL_SEGMENTS);
    }

    Driver(SimulatedDisk disk, List<Model> models, long seed, int segmentBytes) {
        this.disk = disk;
        this.models = models;
        this.segmentBytes = segmentBytes;
        model = models.get(0);
        random = new Random(new SplittableRandom(seed).nextLong());
        scheduler = new Scheduler(random.nextLong());
        clock = () -> Instant.ofEpochMilli(model.now);
    }

    /** One of three combinations of an index format and a codec. */
    static StoreSettings settings(Random random, int segmentBytes) {
        int choice = random.nextInt(3);
        return SETTINGS.computeIfAbsent(
                List.of(choice, segmentBytes),
                key -> StoreSettings.parse(Map.of(
                        "index.format",
                        List.of("zoned", "kafka", "zoned-keys").get(choice),
                        "compression.type",
                        choice == 2 ? "lz4" : "none",
                        "index.interval.bytes",
                        "100",
                        "segment.bytes",
                        Integer.toString(segmentBytes),
                        "retention.policy",
                        "time,compact",
                        "retention.ms",
                        Long.toString(Model.RETENTION_MILLIS),
                        "delete.retention.ms",
                        "1000",
                        "min.cleanable.dirty.ratio",
                        "0")));
    }

    static void recoverAndGoOn(SimulatedDisk disk, Model model, Random random, Runnable afterEachAction)
            throws IOException {
        recoverAndGoOn(disk, List.of(model), random, afterEachAction);
    }

    /** Recovers a crashed store, checks it against the models, and shows that writing goes on. */
    static void recoverAndGoOn(SimulatedDisk disk, List<Model> models, Random random, Runnable afterEachAction)
            throws IOException {
        List<Inspection> found = Inspection.of(disk.afterKill(), models, random);
        try (Driver driver = new Driver(disk, models, random.nextLong(), SMALL_SEGMENTS)) {
            driver.open();
            for (int i = 0; i < models.size(); i++) {
                Inspection partition = found.get(i);
                driver.on(models.get(i), () -> driver.adopt(partition));
            }
            afterEachAction.run();
            for (Action action : List.of(Action.APPEND_ONE, Action.SYNC_ALL)) {
                driver.perform(action);
                afterEachAction.run();
            }
        }
        assertThat(disk.held()).isEmpty();
        Inspection.of(disk.afterPowerCut(random), models, random);
        assertThat(Inspection.leftovers(disk)).isEmpty();
    }

    /** Opens the partitions together, as the sink does, with any of the settings. */
    void open() throws IOException {
        openPaused();
        onEach(() -> store().startOpen(model.partition));
        onEach(() -> writers.put(model, store().open(model.partition)));
    }

    /** Opens the store, and none of its partitions. */
    void openPaused() throws IOException {
        disk.shareWith(scheduler::giveTurn);
        store = new StoreWriter(disk, clock, Inspection.STORE, settings(random, segmentBytes), scheduler);
    }

    /** Takes an action on any of the partitions, unless that is paused. A lack of space pauses it. */
    void performOrPause(Action action) throws IOException {
        on(models.get(random.nextInt(models.size())), () -> takeOrPause(action));
    }

    void cleanEachOrPause() throws IOException {
        onEach(() -> takeOrPause(Action.CLEAN));
    }

    private void takeOrPause(Action action) {
        if (writers.containsKey(model)) {
            try {
                take(action);
            } catch (IOException e) {
                assertThat(e).hasMessageContaining(SimulatedDisk.NO_SPACE);
                Closeables.closeAfter(e, writers.remove(model));
            }
        }
    }

    /** Applies retention to each paused partition and tries to open it, as the sink does. Returns whether all are open. */
    boolean retryPaused() throws IOException {
        onEach(() -> {
            if (!writers.containsKey(model)) {
                retry();
            }
        });
        return writers.size() == models.size();
    }

    private void retry() throws IOException {
        model.cleaning = true;
        try (BackgroundCleaner cleaner = new BackgroundCleaner(clock)) {
            cleaner.cleanPaused(store(), model.partition);
        }
        Inspection found = Inspection.of(disk.afterKill(), model, random);
        try {
            writers.put(model, store().open(model.partition));
        } catch (IOException e) {
            assertThat(e).hasMessageContaining(SimulatedDisk.NO_SPACE);
            return;
        }
        assertThat(position()).isEqualTo(found.end());
        model.settle(found.end(), found.records());
    }

    private void on(Model partition, IoRunnable step) throws IOException {
        model = partition;
        scheduler.workOn(List.of(partition.partition), step);
    }

    private void onEach(IoRunnable step) throws IOException {
        for (Model partition : models) {
            on(partition, step);
        }
    }

    /** The sink resumes where a recovered writer stands, so all up to there counts as acknowledged. */
    private void adopt(Inspection found) throws IOException {
        assertThat(position()).isEqualTo(found.end());
        Position mark = mark();
        if (model.acknowledgedMark.isAfter(mark) || mark.isAfter(position())) {
            throw new AssertionError("The mark is at " + mark + ", and was synced at " + model.acknowledgedMark);
        }
        List<LogWriter> logs = writer().partition().writers();
        model.settle(found.end(), found.records());
        if (model.lacksAnIndex) {
            rebuildIndexes(logs);
        }
    }

    /** Takes an action on any of the partitions. */
    void perform(Action action) throws IOException {
        on(models.get(random.nextInt(models.size())), () -> take(action));
    }

    private void take(Action action) throws IOException {
        switch (action) {
            case APPEND -> append(2 + random.nextInt(6), random.nextInt(3), 150);
            case APPEND_ONE -> append(1, 0, 20);
            case JUMP -> append(2, 1L << 32, 20);
            case BURST -> burst();
            case SYNC -> sync();
            case START_SYNC -> writer().startSync();
            case SYNC_ALL -> {
                onEach(() -> writer().startSync());
                onEach(this::sync);
            }
            case EVICT -> evict();
            case ROLL -> newest().seal();
            case NOTE -> note();
            case CLEAN -> clean();
            case REPACK -> repack();
            case REBUILD_INDEX -> loseAndRebuildAnIndex();
            case NEW_GENERATION -> {
                writer().startGeneration(writer().generation() + 1);
                model.acknowledged = position();
            }
            case RESTART -> {
                close();
                open();
            }
        }
    }

    private void append(int count, long gap, int maxValueBytes) throws IOException {
        long first = writer().lastOffset() + 1 + gap;
        for (int i = 0; i < count; i++) {
            append(first + i, 8 + random.nextInt(maxValueBytes));
            if (i == count - 1 || random.nextInt(3) == 0) {
                writer().flush();
            }
        }
        pass(300);
    }

    private void burst() throws IOException {
        for (int i = 0; i < 5; i++) {
            append(writer().lastOffset() + 1, 210 << 10);
        }
        writer().flushAndWriteBack();
    }

    private void append(long offset, int valueBytes) throws IOException {
        ArchivedRecord record = model.offer(writer().generation(), offset, valueBytes, random);
        writer().append(offset, record.timestamp(), record.timestampType(), record.key(), record.value(), List.of());
    }

    private void pass(long millis) {
        models.forEach(each -> each.now += millis);
    }

    private void evict() throws IOException {
        AppendFiles files = writer().partition().resources().files();
        IoRunnable crowd = () -> disk.unobserved(() -> {
            List<AppendFiles.Tail> others = new ArrayList<>(List.of(files.create(NEIGHBOUR)));
            while (others.size() < DESCRIPTORS) {
                AppendFiles.Tail other = files.resume(NEIGHBOUR, 0);
                other.append(ByteBuffer.allocate(1));
                others.add(other);
            }
            Closeables.closeAll(others);
            disk.delete(NEIGHBOUR);
        });
        crowd.run();
        scheduler.runAnywhere(crowd);
    }

    private void sync() throws IOException {
        Optional<RecordFingerprint> last = writer().last();
        if (last.isPresent()) {
            writer().updatePoint(point -> point.marked(last.get()));
        }
        writer().sync();
        model.acknowledged = position();
        model.acknowledgedMark = mark();
    }

    private void note() throws IOException {
        long next = writer().lastOffset() + 1;
        Note join = new ManifestNote(Note.Kind.UNVERIFIED_JOIN, next, next);
        writer().changeNotes(old -> Stream.concat(old.stream(), Stream.of(join)).toList());
        model.notes.add(new Position(writer().generation(), next));
        model.acknowledged = position();
    }

    private void clean() throws IOException {
        pass(Model.RETENTION_MILLIS * 2 / 5);
        model.cleaning = true;
        LockedPartition partition = writer().partition();
        for (LogWriter log : partition.writers()) {
            log.tick();
            new RetentionEnforcer(partition.settings().newRetentionPolicies(), clock, false, removal -> {})
                    .apply(partition, log);
        }
        Inspection found = Inspection.of(disk.afterKill(), model, random);
        // A generation is synced before anything is removed from it, but cleaning an older one says nothing of the
        // newest.
        boolean syncedNewest = model.records.stream()
                .anyMatch(record -> record.generation() == found.end().generation()
                        && !found.records().contains(record));
        Position acknowledged = syncedNewest ? found.end() : model.acknowledged;
        model.settle(found.end(), found.records());
        model.acknowledged = acknowledged;
    }

    /** The model is not told, so every record must stay. */
    private void repack() throws IOException {
        LockedPartition partition = writer().partition();
        for (LogWriter log : partition.writers()) {
            try (BatchMerger merger = new BatchMerger();
                    Repacker repacker = new Repacker(partition, log, merger, 0)) {
                repacker.finish();
            }
        }
    }

    private void loseAndRebuildAnIndex() throws IOException {
        writer().sync();
        LogWriter log = newest();
        List<Segment> segments = log.state().segments();
        if (!segments.isEmpty() && segments.get(0).sealed()) {
            model.lacksAnIndex = true;
            disk.delete(log.directory().file(segments.get(0).baseOffset(), ".index"));
            rebuildIndexes(List.of(log));
        }
    }

    private void rebuildIndexes(List<LogWriter> logs) throws IOException {
        for (LogWriter log : logs) {
            new IndexRebuilder(writer().partition(), log, /* checksums= */ true).finish();
        }
        model.lacksAnIndex = false;
    }

    /** Retries the renames and deletions that the file system has refused. */
    void tick() throws IOException {
        onEach(() -> {
            for (LogWriter log : writer().partition().writers()) {
                log.tick();
            }
        });
    }

    /** Whether the writer of the last action's partition still works. */
    boolean writerWorks() throws IOException {
        return writers.containsKey(model) && !writer().partition().isClosed() && !newest().isClosed();
    }

    /** Counts all that the writers have as acknowledged, as the sink does once it has opened them. */
    void resume() throws IOException {
        onEach(() -> model.acknowledged = position());
    }

    private LogWriter newest() throws IOException {
        if (writer().partition().isClosed()) {
            // A cleaner's failed commit has closed it, which the appending thread must be told at its next call.
            writer().flush();
        }
        List<LogWriter> logs = writer().partition().writers();
        return logs.get(logs.size() - 1);
    }

    private Position position() {
        return new Position(writer().generation(), writer().lastOffset());
    }

    private Position mark() {
        return new Position(
                writer().generation(),
                Optional.ofNullable(writer().point().mark())
                        .map(RecordFingerprint::offset)
                        .orElse(-1L));
    }

    private StoreWriter store() {
        return requireNonNull(store);
    }

    private PartitionWriter writer() {
        return requireNonNull(writers.get(model));
    }

    @Override
    public void close() throws IOException {
        StoreWriter closing = store;
        store = null;
        writers.values().removeIf(writer -> writer.partition().isClosed());
        try {
            if (closing != null) {
                scheduler.clear();
                scheduler.workOn(models.stream().map(each -> each.partition).toList(), closing::close);
                writers.forEach(
                        (each, writer) -> each.acknowledged = new Position(writer.generation(), writer.lastOffset()));
            }
        } finally {
            writers.clear();
        }
    }
}
