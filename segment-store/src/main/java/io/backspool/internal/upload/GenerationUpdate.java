package io.backspool.internal.upload;

import io.backspool.internal.log.ArchivingHistory;
import io.backspool.internal.log.BucketMemo;
import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.NoteMerger;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.RecoveryPoint;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a catalog says of a generation after one step of an upload: its segments, its last and its last verified
 * record, and which offsets are covered or missing.
 */
final class GenerationUpdate {
    private static final int MAX_COVERED_RANGES = 1000;

    private final CatalogEditor editor;
    private final LocalGeneration local;
    private final CatalogGeneration before;
    private ManifestState state;
    private Range step = new Range(0, 0);
    private boolean added;
    private final OffsetSet missing = new OffsetSet();
    /** Offsets whose holes no check has judged, and that come to lie below the mark, where none will. */
    private final OffsetSet unchecked = new OffsetSet();

    private final List<Note> caveats = new ArrayList<>();

    GenerationUpdate(CatalogEditor editor, LocalGeneration local, CatalogGeneration before) {
        this.editor = editor;
        this.local = local;
        this.before = before;
        state = before.state();
    }

    /** Says that the bucket now has all of the store's records in a range. What lies between that and its own is a gap. */
    void reached(long from, long to) {
        step = new Range(from, to);
        if (before.endOffset() > 0) {
            missing.add(Math.max(before.endOffset(), before.progress().nextOffset()), from);
            missing.add(
                    to == local.endOffset() ? local.nextOffset() : to,
                    before.state().firstOffset());
            if (isGuarded()) {
                unchecked.add(
                        Math.max(from, local.markOffset() + 1),
                        Math.min(to, before.state().firstOffset()));
            }
        }
    }

    /** Lists uploaded segments, in the place of any whose records they repeat. */
    void add(List<Segment> replaced, List<Segment> uploaded, @Nullable RecordFingerprint last) {
        if (last == null) {
            return;
        }
        if (state.lastOffset() < 0) {
            ManifestState own = local.log().state();
            state = ArchivingHistory.notingStart(state, ArchivingHistory.startOffset(own));
        }
        added = true;
        state = state.replacing(replaced, uploaded);
        if (last.offset() > state.point().lastOffset()) {
            state = state.withPoint(state.point().at(last.offset(), last));
        }
    }

    /** Notes offsets that the store cannot supply, as far as the bucket does not have them. */
    void lost(long from, long to) {
        missing.add(from, to);
    }

    void note(Note caveat) {
        caveats.add(caveat);
    }

    /** The generation, once all of the store's records below an offset are in the bucket. */
    CatalogGeneration finish(long done, ReadContext context) throws IOException {
        boolean complete = done >= local.endOffset();
        CatalogGeneration.Coverage was = before.progress();
        takeNotes(complete ? Long.MAX_VALUE : done);
        takeMark(done);
        if (complete && before.endOffset() > 0) {
            // The store's last records may have left it before any upload.
            missing.add(Math.max(state.lastOffset() + 1, was.nextOffset()), local.endOffset());
        }
        OffsetSet covered = covered(done, context);
        OffsetSet gaps = notedGaps().add(missing).remove(covered).remove(0, was.expiredBelow());
        gaps.ranges().forEach(gap -> caveats.add(new ManifestNote(Note.Kind.GAP, gap.from(), gap.to() - 1)));
        noteUnchecked(gaps);
        state.notes().stream().filter(note -> note.kind() != Note.Kind.GAP).forEach(caveats::add);
        caveats.removeIf(note -> note.lastOffset() < was.expiredBelow());

        long end = state.lastOffset() + 1;
        long next = Math.max(Math.max(end, step.to()), complete && end == local.endOffset() ? local.nextOffset() : 0);
        long judged = Math.min(Math.min(done, end), local.closed() ? done : local.trustedOffset() + 1);
        List<Range> ranges = covered.remove(0, was.expiredBelow()).ranges();
        return new CatalogGeneration(
                        before.number(),
                        state,
                        label(Math.min(done, end)),
                        new CatalogGeneration.Coverage(
                                Math.max(was.nextOffset(), next),
                                Math.max(was.judgedBelow(), judged),
                                complete && local.closed() ? Math.min(was.endedAt(), done) : was.endedAt(),
                                was.expiredBelow(),
                                ranges.subList(Math.max(0, ranges.size() - MAX_COVERED_RANGES), ranges.size())))
                .with(state.withNotes(NoteMerger.merge(caveats)));
    }

    /**
     * Whether a connector uploads the store. Its stores begin where the topic did, so a later start shows that the topic
     * was trimmed. Others may have begun at their group's offset, or anywhere.
     */
    private boolean isGuarded() {
        return BucketMemo.guardedBy(local.log().state()).isPresent();
    }

    /** It reads no object, since there may be millions of holes, or damage that must not hold up the upload. */
    private void noteUnchecked(OffsetSet gaps) {
        if (!unchecked.isEmpty()) {
            OffsetSet dense = editor.log(before.with(state)).denseOffsets(0, Long.MAX_VALUE);
            for (Range range : unchecked.remove(gaps).remove(dense).ranges()) {
                caveats.add(new ManifestNote(Note.Kind.UNVERIFIED_JOIN, range.from(), range.to() - 1));
            }
        }
    }

    private void takeNotes(long below) {
        for (Note note : local.notes()) {
            long last = Math.min(note.lastOffset(), below - 1);
            if (note.kind() == Note.Kind.GAP) {
                missing.add(note.firstOffset(), last + 1);
            } else {
                long first = firstUnsettled(note);
                if (first <= last) {
                    caveats.add(new ManifestNote(note.kind(), first, last));
                }
            }
        }
    }

    /**
     * A store that has lost a partition doubts its own tail, which another worker may since have verified. That does not
     * hold for records that this step has added.
     */
    private long firstUnsettled(Note note) {
        if (added && note.firstOffset() < step.to() && note.lastOffset() >= step.from()) {
            return note.firstOffset();
        }
        if (note.kind() == Note.Kind.DOUBTFUL) {
            return Math.max(note.firstOffset(), before.progress().judgedBelow());
        }
        // Below its own mark, the store may be taking back what it has vouched for itself.
        boolean settled = note.firstOffset() > local.markOffset()
                && before.progress().covered().stream()
                        .anyMatch(range -> range.from() <= note.firstOffset() && note.lastOffset() < range.to());
        return settled ? Long.MAX_VALUE : note.firstOffset();
    }

    /** A store's mark vouches for all of its records before it too, but not for holes from before the store began. */
    private void takeMark(long done) {
        RecoveryPoint point = local.point().transformed() ? state.point().asTransformed() : state.point();
        RecordFingerprint verified = local.markOffset() < done ? local.point().mark() : point.last();
        RecordFingerprint known = point.mark();
        if (verified != null
                && verified.offset() < Math.min(done, point.lastOffset() + 1)
                && (known == null || known.offset() < verified.offset())) {
            point = point.marked(verified);
            // A stretch from 0 shows that a store has read the topic from its start, too.
            if (known != null && (isGuarded() || local.stretchStart() == 0)) {
                long began = Math.min(
                        ArchivingHistory.startOffset(local.log().state()),
                        local.log().firstOffset());
                unchecked.add(known.offset() + 1, Math.min(began, before.endOffset()));
            }
        }
        state = state.withPoint(point);
    }

    private @Nullable TopicIdLabel label(long done) {
        TopicIdLabel own = local.label();
        TopicIdLabel known = before.label();
        if (own == null || (known != null && !known.id().equals(own.id()))) {
            return known;
        }
        long confirmed = Math.min(own.confirmedOffset(), done - 1);
        return new TopicIdLabel(own.id(), known == null ? confirmed : Math.max(confirmed, known.confirmedOffset()));
    }

    private OffsetSet notedGaps() {
        return OffsetSet.noted(before.state().notes(), Note.Kind.GAP);
    }

    /**
     * The store vouches for its holes up to its mark, since a check has shown that the source lost nothing there. Beyond
     * that, only a record shows that its offset is no gap.
     */
    private OffsetSet covered(long done, ReadContext context) throws IOException {
        OffsetSet covered = OffsetSet.of(before.progress().covered());
        covered.add(local.held()
                .retain(local.stretchStart(), Math.min(done, local.markOffset() + 1))
                .remove(missing)
                .remove(OffsetSet.noted(caveats, Note.Kind.UNVERIFIED_JOIN))
                // An earlier step may have met damage there.
                .remove(notedGaps().remove(step.from(), step.to())));
        OffsetSet unsure = new OffsetSet().add(missing).remove(notedGaps()).retain(0, before.endOffset());
        unsure.add(notedGaps().retain(step.from(), step.to())).remove(covered);
        for (Range range : unsure.ranges()) {
            try (RecordCursor records = editor.cursor(context, before.with(state), range.from(), range.to())) {
                while (records.next()) {
                    covered.add(records.record().offset(), records.record().offset() + 1);
                }
            }
        }
        return covered;
    }
}
