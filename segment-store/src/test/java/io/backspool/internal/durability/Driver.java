package io.backspool.internal.durability;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.batch.Fingerprint;
import io.backspool.internal.lifecycle.Retention;
import io.backspool.internal.manifest.NotedRange;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.settings.StoreSettings;
import io.backspool.internal.writer.Generations;
import io.backspool.internal.writer.IndexMending;
import io.backspool.internal.writer.LogWriter;
import io.backspool.internal.writer.PartitionWriter;
import io.backspool.internal.writer.StoreWriter;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One process that writes a partition, and tells the model what it offers and what is acknowledged. */
final class Driver implements Closeable {
    private static final List<StoreSettings> SETTINGS =
            List.of(settings("zoned", "none"), settings("kafka", "none"), settings("zoned", "lz4"));

    private final SimulatedDisk disk;
    private final Model model;
    private final Random random;
    private final InstantSource clock;
    private @Nullable StoreWriter store;
    private @Nullable PartitionWriter writer;

    Driver(SimulatedDisk disk, Model model, long seed) {
        this.disk = disk;
        this.model = model;
        random = new Random(new SplittableRandom(seed).nextLong());
        clock = () -> Instant.ofEpochMilli(model.now);
    }

    private static StoreSettings settings(String indexFormat, String codec) {
        return StoreSettings.parse(Map.of(
                "index.format", indexFormat,
                "compression.type", codec,
                "index.interval.bytes", "100",
                "segment.bytes", "1024",
                "retention.policy", "time,compact",
                "retention.ms", Long.toString(Model.RETENTION_MILLIS),
                "delete.retention.ms", "1000",
                "min.cleanable.dirty.ratio", "0"));
    }

    /** Recovers a crashed store, checks it against the model, and shows that writing goes on. */
    static void recoverAndGoOn(SimulatedDisk disk, Model model, Random random, Runnable afterEachAction)
            throws IOException {
        Inspection found = Inspection.of(disk.afterKill(), model, random);
        try (Driver driver = new Driver(disk, model, random.nextLong())) {
            driver.open();
            driver.adopt(found);
            afterEachAction.run();
            for (Action action : List.of(Action.APPEND_ONE, Action.SYNC)) {
                driver.perform(action);
                afterEachAction.run();
            }
        }
        assertThat(disk.held()).isEmpty();
        SimulatedDisk rebooted = disk.afterPowerCut(random);
        Inspection.of(rebooted, model, random);
        assertThat(Inspection.leftovers(disk)).isEmpty();
    }

    /** Opens the partition with any of the settings. Sealed segments are synced at once, or as late as may be. */
    void open() throws IOException {
        StoreSettings settings = SETTINGS.get(random.nextInt(SETTINGS.size()));
        Executor background = random.nextInt(3) == 0 ? Runnable::run : task -> {};
        store = StoreWriter.open(disk, clock, Inspection.STORE, settings, background);
        writer = store.open(Inspection.PARTITION);
    }

    /** The sink resumes where a recovered writer stands, so all up to there counts as acknowledged. */
    private void adopt(Inspection found) throws IOException {
        assertThat(position()).isEqualTo(found.end());
        Position mark = mark();
        if (model.acknowledgedMark.isAfter(mark) || mark.isAfter(position())) {
            throw new AssertionError("The mark is at " + mark + ", and was synced at " + model.acknowledgedMark);
        }
        List<LogWriter> logs = writer().generations().all();
        model.settle(found.end(), found.records());
        if (model.lacksAnIndex) {
            mend(logs);
        }
    }

    void perform(Action action) throws IOException {
        switch (action) {
            case APPEND -> append(2 + random.nextInt(6), random.nextInt(3), 150);
            case APPEND_ONE -> append(1, 0, 20);
            case JUMP -> append(2, 1L << 32, 20);
            case SYNC -> sync();
            case ROLL -> newest().seal();
            case NOTE -> note();
            case CLEAN -> clean();
            case MEND -> loseAndMendAnIndex();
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
            byte[] value = new byte[8 + random.nextInt(maxValueBytes)];
            random.nextBytes(value);
            ArchivedRecord record = ArchivedRecord.builder("orders", 0)
                    .generation(writer().generation())
                    .offset(first + i)
                    .timestamp(model.now - random.nextInt(3000))
                    .key(random.nextInt(6) == 0 ? null : new byte[] {(byte) random.nextInt(8)})
                    .value(random.nextInt(8) == 0 ? null : value)
                    .build();
            model.records.add(record);
            writer().append(
                            record.offset(),
                            record.timestamp(),
                            record.timestampType(),
                            record.key(),
                            record.value(),
                            List.of());
            if (i == count - 1 || random.nextInt(3) == 0) {
                writer().flush();
            }
        }
        model.now += 300;
    }

    private void sync() throws IOException {
        Optional<Fingerprint> last = writer().last();
        if (last.isPresent()) {
            writer().mark(last.get());
        }
        writer().sync();
        model.acknowledged = position();
        model.acknowledgedMark = mark();
    }

    private void note() throws IOException {
        long next = writer().lastOffset() + 1;
        writer().note(new NotedRange(Note.Kind.UNVERIFIED_JOIN, next, next));
        model.notes.add(new Position(writer().generation(), next));
        model.acknowledged = position();
    }

    private void clean() throws IOException {
        model.now += Model.RETENTION_MILLIS * 2 / 5;
        model.cleaning = true;
        Generations partition = writer().generations();
        for (LogWriter log : partition.all()) {
            log.tick();
            new Retention(partition.settings(), clock, false, removal -> {}).apply(partition, log);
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

    private void loseAndMendAnIndex() throws IOException {
        writer().sync();
        LogWriter log = newest();
        List<Segment> segments = log.contents().segments();
        if (!segments.isEmpty() && segments.get(0).sealed()) {
            model.lacksAnIndex = true;
            disk.delete(log.directory().file(segments.get(0).baseOffset(), ".index"));
            mend(List.of(log));
        }
    }

    private void mend(List<LogWriter> logs) throws IOException {
        for (LogWriter log : logs) {
            IndexMending.mend(writer().generations(), log);
        }
        model.lacksAnIndex = false;
    }

    /** Retries the renames and deletions that the file system has refused. */
    void tick() throws IOException {
        for (LogWriter log : writer().generations().all()) {
            log.tick();
        }
    }

    /** Whether the writer of every generation still works. */
    boolean isSound() throws IOException {
        return writer != null && !writer.isClosed() && !newest().isClosed();
    }

    private LogWriter newest() throws IOException {
        List<LogWriter> logs = writer().generations().all();
        return logs.get(logs.size() - 1);
    }

    private Position position() {
        return new Position(writer().generation(), writer().lastOffset());
    }

    private Position mark() {
        return new Position(
                writer().generation(), writer().mark().map(Fingerprint::offset).orElse(-1L));
    }

    private PartitionWriter writer() {
        return requireNonNull(writer);
    }

    @Override
    public void close() throws IOException {
        StoreWriter closing = store;
        boolean working = writer != null && !writer.isClosed();
        store = null;
        if (closing != null) {
            closing.close();
            model.acknowledged = working ? position() : model.acknowledged;
        }
        writer = null;
    }
}
