package io.backspool.internal.upload;

import io.backspool.internal.log.BucketMemo;
import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.NoteMerger;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.RecoveryPoint;
import io.backspool.internal.log.RemoteRange;
import io.backspool.internal.log.SourceFile;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a catalog stands, for a task whose store is behind it or disagrees with it, and so goes on from the catalog.
 *
 * @param behind whether the store agrees, and only lacks the latest records
 * @param localGeneration the store's generation in which the task goes on; it may be a new one
 * @param newest the catalog's newest generation, without its segments
 * @param skipped what the store then leaves to the bucket
 */
public record JoinPoint(
        boolean behind, int localGeneration, long catalogId, CatalogGeneration newest, RemoteRange skipped) {

    /** It is empty if the store's newest generation has all of the catalog's. */
    static Optional<JoinPoint> of(LocalGeneration local, UploadState state, Catalog catalog) {
        CatalogGeneration newest = catalog.newest().orElse(null);
        if (newest == null) {
            return Optional.empty();
        }
        boolean agrees = state.generation() == newest.number() && !state.setAside();
        boolean lacksId = local.isEmpty() && local.label() == null && newest.label() != null;
        if (agrees && local.endOffset() >= newest.endOffset() && !lacksId) {
            return Optional.empty();
        }
        boolean isBlank =
                local.isEmpty() && (local.label() == null || local.topicId().equals(newest.topicId()));
        int number = Math.max(newest.number(), local.number() + (agrees || isBlank ? 0 : 1));
        long from = number == local.number() && !local.isEmpty()
                ? local.endOffset()
                : newest.state().firstOffset();
        List<Segment> segments = newest.segments().stream()
                .filter(segment -> segment.lastOffset() >= from)
                .toList();
        return Optional.of(new JoinPoint(
                agrees || isBlank,
                number,
                catalog.id(),
                newest.with(newest.state().withSegments(List.of())),
                RemoteRange.of(from, newest.endOffset(), segments)));
    }

    /**
     * Has a partition's writer go on from the catalog. The sink then checks the catalog's last verified record against
     * the source, as it would one of its own.
     */
    public void applyTo(PartitionWriter writer) throws IOException {
        if (localGeneration != writer.generation()) {
            noteDoubt(writer);
            writer.startGeneration(localGeneration);
        }
        RecoveryPoint own = writer.point();
        RecoveryPoint theirs = newest.state().point();
        RecordFingerprint mark = Stream.of(own.mark(), theirs.mark())
                .filter(Objects::nonNull)
                .max(Comparator.comparingLong(RecordFingerprint::offset))
                .orElse(null);
        RecoveryPoint point =
                new RecoveryPoint(theirs.lastOffset(), theirs.last(), mark, own.transformed() || theirs.transformed());
        // A position that is ahead of its log is ignored, so a crash after this does no harm.
        SourceFile.writeUnchecked(writer.directory(), point, newest.progress().nextOffset(), newest.endOffset());
        writer.skipTo(state -> {
            BucketMemo memo = BucketMemo.of(state).orElseThrow();
            return memo.joining(catalogId, newest.number(), skipped, state.lastOffset() < 0)
                    .in(state.withPoint(point)
                            .withNextBase(newest.endOffset())
                            .withNotes(notes(state, point.markOffset())));
        });
        TopicIdLabel label = newest.label();
        if (label != null
                && TopicIdLabel.read(writer.directory())
                        .map(known -> known.id().equals(label.id()))
                        .orElse(true)) {
            label.write(writer.directory());
        }
    }

    /**
     * The sink's next check needs the notes above the mark, even if the bucket is away then. No check comes to the store's
     * own last jumps any more, so it also takes what another worker has noted of those.
     */
    private List<Note> notes(ManifestState own, long markOffset) {
        RecordFingerprint ownMark = own.point().mark();
        long checked = ownMark == null ? own.lastOffset() : ownMark.offset();
        return NoteMerger.merge(Stream.concat(
                        own.notes().stream().filter(note -> !NoteMerger.isProvisional(note)),
                        newest.state().notes().stream()
                                .filter(note -> note.lastOffset() > markOffset
                                        || (note.lastOffset() > checked && note.firstOffset() < own.lastOffset())))
                .toList());
    }

    /** No comparison with the source has closed this generation, so what no check has confirmed may be of the next. */
    private static void noteDoubt(PartitionWriter writer) throws IOException {
        long trusted = Math.min(
                writer.point().markOffset(),
                TopicIdLabel.readConfirmed(writer.directory())
                        .map(TopicIdLabel::confirmedOffset)
                        .orElse(Long.MAX_VALUE));
        if (trusted < writer.lastOffset()) {
            Note doubt = new ManifestNote(Note.Kind.DOUBTFUL, trusted + 1, writer.lastOffset());
            writer.changeNotes(notes -> NoteMerger.merge(
                    Stream.concat(notes.stream(), Stream.of(doubt)).toList()));
        }
    }
}
