package io.backspool.internal.ingest;

import io.backspool.internal.io.IoCallable;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.NoteMerger;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.RecoveryPoint;
import io.backspool.internal.log.SourceFile;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.query.DeduplicatingCursor;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.DamageException;
import io.backspool.model.Note;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A partition that the sink has locked for writing. It logs gaps, damage and new generations for the operator. */
public final class StoreBackedPartition implements ArchivedPartition, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(StoreBackedPartition.class);

    private final String name;
    private final PartitionWriter writer;
    private final Consumer<IncomingRecord> onAppend;
    private final @Nullable PartitionBucket bucket;
    private boolean damageReported;
    private @Nullable SourcePosition saved;
    private @Nullable ManifestState measured;
    private Stats stats = new Stats(0, 0, 0);

    StoreBackedPartition(PartitionWriter writer, @Nullable PartitionBucket bucket, Consumer<IncomingRecord> onAppend) {
        this.bucket = bucket;
        this.onAppend = onAppend;
        name = writer.partition().name().toString();
        this.writer = writer;
    }

    @Override
    public long lastOffset() {
        return writer.lastOffset();
    }

    @Override
    public Optional<Fingerprint> first() throws IOException {
        Optional<Fingerprint> remote = bucket().flatMap(PartitionBucket::first).map(Fingerprint::of);
        return remote.isPresent() ? remote : unlessDamaged(writer::first);
    }

    @Override
    public Optional<Fingerprint> last() throws IOException {
        return writer.last().map(Fingerprint::of);
    }

    @Override
    public Optional<Fingerprint> mark() {
        return Optional.ofNullable(writer.point().mark()).map(Fingerprint::of);
    }

    @Override
    public void mark(Fingerprint record) throws IOException {
        writer.updatePoint(
                point -> point.marked(new RecordFingerprint(record.offset(), record.timestamp(), record.hash())));
    }

    @Override
    public Optional<Fingerprint> stored(long offset) throws IOException {
        return unlessDamaged(() -> writer.stored(offset).or(() -> bucket().flatMap(remote -> remote.stored(offset))));
    }

    /** Damage to old records must not keep new ones out of the archive. */
    private Optional<Fingerprint> unlessDamaged(IoCallable<Optional<RecordFingerprint>> lookup) throws IOException {
        try {
            return lookup.call().map(Fingerprint::of);
        } catch (DamageException e) {
            if (!damageReported) {
                damageReported = true;
                LOG.error("{} cannot be compared with its source in full: {}", name, e.getMessage());
            }
            return Optional.empty();
        }
    }

    @Override
    public boolean transformed() {
        return writer.point().transformed();
    }

    @Override
    public void noteTransformed() throws IOException {
        writer.updatePoint(RecoveryPoint::asTransformed);
        writer.sync();
    }

    @Override
    public void append(IncomingRecord record) throws IOException {
        writer.append(
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.key(),
                record.value(),
                record.headers());
        onAppend.accept(record);
    }

    @Override
    public void note(List<Note> notes) throws IOException {
        List<Note> added = NoteMerger.merge(notes).stream()
                .filter(note -> !isNoted(writer.state().notes(), note))
                .toList();
        if (!added.isEmpty()) {
            writer.changeNotes(old ->
                    NoteMerger.merge(Stream.concat(old.stream(), added.stream()).toList()));
            added.forEach(note -> LOG.warn("{} has {}", name, note));
        }
    }

    @Override
    public List<Note> notes() {
        return Stream.concat(
                        writer.state().notes().stream(), bucket().stream().flatMap(remote -> remote.notes().stream()))
                .toList();
    }

    private static boolean isNoted(List<Note> notes, Note wanted) {
        return notes.stream()
                .anyMatch(note -> !NoteMerger.isProvisional(note)
                        && note.kind() == wanted.kind()
                        && note.firstOffset() <= wanted.firstOffset()
                        && note.lastOffset() >= wanted.lastOffset());
    }

    @Override
    public boolean hasGap(OffsetRange offsets) {
        Note gap = offsets.as(Note.Kind.GAP);
        return isNoted(writer.state().notes(), gap)
                || (bucket != null && bucket.holdsAny(offsets) && isNoted(bucket.notes(), gap));
    }

    @Override
    public boolean answersFor(long offset, long stretchStart) throws IOException {
        // With a bucket, another worker's turn leaves no hole in a segment.
        return bucket == null
                ? offset >= stretchStart && isInWholeSegment(offset)
                : isInWholeSegment(offset) || bucket.answersFor(offset);
    }

    private boolean isInWholeSegment(long offset) throws IOException {
        writer.sync();
        ManifestState manifest = writer.state();
        // A policy that removes single records, as compaction does, keeps a memo. The store's own start with a #.
        return manifest.memos().keySet().stream().allMatch(owner -> owner.startsWith("#"))
                && manifest.segments().stream()
                        .anyMatch(segment -> segment.baseOffset() <= offset && offset <= segment.lastOffset())
                && !damageReported;
    }

    @Override
    public void forEachHole(OffsetRange range, Consumer<OffsetRange> action) throws IOException {
        writer.flush();
        SegmentCache cache = writer.partition().resources().cache();
        LogReader log = new LogReader(writer.directory(), cache);
        long next = range.first();
        try (ReadContext context = new ReadContext(cache, LOG::warn, true);
                RecordCursor records = withBucket(context, log, next, range.last() + 1)) {
            while (records.next()) {
                long offset = records.record().offset();
                if (offset > next) {
                    action.accept(new OffsetRange(next, offset - 1));
                }
                next = offset + 1;
            }
        }
        if (next <= range.last()) {
            action.accept(new OffsetRange(next, range.last()));
        }
    }

    private RecordCursor withBucket(ReadContext context, LogReader log, long from, long to) throws IOException {
        LogSnapshot snapshot = log.snapshot();
        Optional<RecordCursor> remote = bucket == null ? Optional.empty() : bucket.cursor(from, to);
        RecordCursor local = snapshot.cursor(context, ReadBounds.offsets(from, to));
        return remote.isEmpty() ? local : new DeduplicatingCursor(context.quiet(), List.of(local, remote.get()));
    }

    @Override
    public void sync() throws IOException {
        writer.sync();
    }

    @Override
    public Optional<SourcePosition> savedPosition() throws IOException {
        Optional<SourcePosition> found = SourcePosition.read(writer.directory());
        saved = found.orElse(null);
        return found;
    }

    @Override
    public void save(SourcePosition position) throws IOException {
        if (!position.equals(saved)) {
            position.write(writer.directory());
            saved = position;
        }
    }

    @Override
    public int generation() {
        return writer.generation();
    }

    @Override
    public void startGeneration() throws IOException {
        startGeneration(generation() + 1);
    }

    @Override
    public void startGeneration(String topicId) throws IOException {
        startGeneration(Math.max(generation() + 1, generationOf(topicId)));
    }

    /** The number that a life of the topic has, or will get, in partition 0, which every life has. */
    public int generationOf(String topicId) throws IOException {
        int next = 0;
        for (Map.Entry<Integer, String> labelled : topicIds(0).entrySet()) {
            if (labelled.getValue().equals(topicId)) {
                return labelled.getKey();
            }
            next = labelled.getKey() + 1;
        }
        return next;
    }

    /** The topic ID of each labelled generation of one of the topic's partitions, in the store or else in the bucket. */
    private NavigableMap<Integer, String> topicIds(int partition) throws IOException {
        GenerationDirectory own = writer.directory();
        TopicPartition asked = new TopicPartition(own.topic(), partition);
        NavigableMap<Integer, String> ids = new TreeMap<>(bucket == null ? Map.of() : bucket.topicIds(asked));
        for (GenerationDirectory directory : new StoreDirectory(own.disk(), own.store()).generations(asked)) {
            TopicIdLabel.read(directory).ifPresent(label -> ids.put(directory.generation(), label.id()));
        }
        return ids;
    }

    private void startGeneration(int generation) throws IOException {
        writer.startGeneration(generation);
        bucket().ifPresent(PartitionBucket::generationStarted);
        saved = null;
        LOG.warn(
                "{} was recreated or truncated at the source. Archiving goes on in generation {}",
                name,
                writer.generation());
    }

    /** The ID of this generation's topic, if it has been labelled. */
    public Optional<TopicId> topicId() throws IOException {
        if (SourceFile.TOPIC_ID.isCorrupt(writer.directory())) {
            LOG.warn(
                    "{} is corrupt, so only its records can show whether {} was recreated",
                    SourceFile.TOPIC_ID.path(writer.directory()),
                    name);
        }
        return TopicIdLabel.readConfirmed(writer.directory())
                .map(label -> new TopicId(label.id(), label.confirmedOffset()));
    }

    /** Whether a generation before this one is labelled with an ID. */
    public boolean earlierGenerationHas(String topicId) throws IOException {
        // The first has none before it, and a thousand new partitions need not ask the bucket.
        return generation() > 0
                && topicIds(writer.directory().partition())
                        .headMap(generation())
                        .containsValue(topicId);
    }

    /** Labels this generation, durably, and never before the records that the label confirms. */
    public void label(String topicId, long confirmedOffset) throws IOException {
        writer.sync();
        new TopicIdLabel(topicId, confirmedOffset).write(writer.directory());
    }

    /** Saves a later confirmed offset, but not durably. Its records must be durable. */
    public void saveConfirmed(String topicId, long confirmedOffset) throws IOException {
        new TopicIdLabel(topicId, confirmedOffset).writeConfirmed(writer.directory());
    }

    /** Shows the appended records to readers, and starts to write them to the disk. */
    public void flush() throws IOException {
        writer.flushAndWriteBack();
    }

    /** Starts an fsync in the background, so that several partitions can wait for the disk together. */
    public void startSync() throws IOException {
        writer.startSync();
    }

    /** Does what is due by the clock, such as rolling a segment. */
    public void tick() throws IOException {
        writer.tick();
        bucket().ifPresent(PartitionBucket::tick);
    }

    /** The figures for the partition's metrics. */
    @SuppressWarnings("ReferenceEquality") // The state is immutable, and equals would walk all the segments.
    public Stats stats() {
        ManifestState manifest = writer.state();
        if (manifest != measured) {
            measured = manifest;
            stats = new Stats(
                    manifest.segments().stream().mapToLong(Segment::storedBytes).sum(),
                    manifest.segments().size(),
                    manifest.notes().stream()
                            .filter(note -> note.kind() == Note.Kind.GAP)
                            .count());
        }
        return stats;
    }

    /** Its bucket, if it has one. */
    public Optional<PartitionBucket> bucket() {
        return Optional.ofNullable(bucket);
    }

    PartitionWriter writer() {
        return writer;
    }

    @Override
    public void close() throws IOException {
        try {
            writer.close();
        } finally {
            bucket().ifPresent(PartitionBucket::close);
        }
    }

    /** A topic's ID, and the last offset that had been archived at a time when the topic still had it, or -1. */
    public record TopicId(String id, long confirmedOffset) {}

    /** The size of the current generation, and its number of gaps. */
    public record Stats(long storedBytes, long segments, long gaps) {}
}
