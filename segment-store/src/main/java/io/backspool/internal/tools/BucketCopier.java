package io.backspool.internal.tools;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.BatchCursor;
import io.backspool.internal.log.ConcurrentSegmentChange;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.ManifestRevision;
import io.backspool.internal.log.ManifestWriter;
import io.backspool.internal.log.NoteMerger;
import io.backspool.internal.log.SegmentCopier;
import io.backspool.internal.log.SourceFile;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.remote.BucketSource;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Damage;
import io.backspool.model.Isolation;
import io.backspool.model.Note;
import io.backspool.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Brings a bucket home for {@code checkpoint}. Every batch is checked on its way, and the indexes are built anew, as
 * fine as a store's own.
 */
final class BucketCopier {
    private final ReadContext context;
    private final SegmentCopier copier;
    private final AppendFiles files;
    private final TopicSettings defaults = StoreSettings.parse(Map.of()).forTopic("");

    private BucketCopier(ReadContext context, SegmentCopier copier, AppendFiles files) {
        this.context = context;
        this.copier = copier;
        this.files = files;
    }

    /** Copies all of a bucket's partitions into an empty directory, but for the store's marker. */
    static StoreCopier.Totals fill(BucketSource bucket, StoreDirectory copy, Progress progress) throws IOException {
        Disk disk = copy.disk();
        StoreCopier.Totals total = StoreCopier.Totals.NONE;
        List<TopicPartition> partitions = bucket.partitions();
        bucket.prefetch(partitions);
        try (SegmentCache cache = new SegmentCache();
                SegmentCopier copier = new SegmentCopier(disk);
                AppendFiles files = new AppendFiles(disk)) {
            int done = 0;
            progress.update(done, partitions.size());
            for (TopicPartition partition : partitions) {
                Path root = copy.generation(partition, 0).path();
                disk.createDirectory(root);
                for (LogSnapshot log : bucket.snapshots(partition, Isolation.READ_COMMITTED)) {
                    try (ReadContext context = ReadContext.collectingDamage(cache, warning -> {})) {
                        GenerationDirectory target =
                                copy.generation(partition, log.location().generation());
                        total = total.plus(new BucketCopier(context, copier, files).copy(log, target));
                    }
                }
                disk.syncDirectory(root);
                total = total.plus(new StoreCopier.Totals(1, 0, 0, 0, 0, List.of()));
                progress.update(++done, partitions.size());
            }
        }
        return total;
    }

    private StoreCopier.Totals copy(LogSnapshot log, GenerationDirectory target) throws IOException {
        target.disk().createDirectory(target.path());
        List<Segment> segments = copySegments(log, target).segments();
        List<String> problems = new ArrayList<>(log.warnings(ReadBounds.ALL));
        List<Note> notes = new ArrayList<>(log.state().notes());
        for (Damage damage : context.damage()) {
            problems.add(damage.toString());
            if (!log.isDeleted()) {
                notes.add(new ManifestNote(Note.Kind.GAP, damage.firstOffset(), damage.lastOffset()));
            }
        }
        Optional<String> topicId = log.source().topicId();
        if (topicId.isPresent()) {
            // The mark is the last record that is known to be of the topic.
            new TopicIdLabel(topicId.get(), log.state().point().markOffset()).write(target);
        }
        SourceFile.writeUnchecked(
                target, log.state().point(), log.source().nextOffset(log.endOffset() - 1), log.firstOffset());
        target.disk().syncDirectory(target.path());
        ManifestWriter.create(
                files,
                target,
                ManifestRevision.first(log.state().withSegments(segments).withNotes(NoteMerger.merge(notes))));
        return new StoreCopier.Totals(
                0,
                segments.size(),
                Segment.recordsIn(segments),
                0,
                segments.stream().mapToLong(Segment::storedBytes).sum(),
                problems);
    }

    /** Each segment of the copy starts where one of the bucket does, which snapshots depend on. */
    private SegmentCopier.Copy copySegments(LogSnapshot log, GenerationDirectory target) throws IOException {
        copier.start(
                target,
                defaults.withIndexFormatOf(
                        log.segments().stream().map(segment -> segment.indexes().format())),
                true);
        // What expires meanwhile is at the log's start, or else the copy would have a hole.
        ConcurrentSegmentChange.Listener changes = change -> {
            if (!change.expired().isEmpty() && copier.nextOffset() > 0) {
                throw new IOException("Retention has overtaken the copy of " + log.location() + ".");
            }
        };
        try (BatchCursor batches = log.cursor(context, ReadBounds.ALL, changes)) {
            long segmentEnd = 0;
            while (batches.nextBatch()) {
                long base = BatchHeader.baseOffset(batches.buffer(), batches.at());
                if (base >= segmentEnd) {
                    Segment segment = log.segments().get(log.indexOf(base));
                    copier.roll(
                            Math.max(base, copier.nextOffset()),
                            segment.firstAppendMillis(),
                            segment.lastAppendMillis());
                    segmentEnd = segment.lastOffset() + 1;
                }
                copier.add(batches, log.endOffset());
            }
        }
        return copier.finish();
    }
}
