package io.backspool.internal.upload;

import io.backspool.internal.log.BatchCursor;
import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.SegmentCopier;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.query.DeduplicatingCursor;
import io.backspool.internal.record.BatchHeader;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.model.BackspoolException;
import io.backspool.model.Damage;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.List;

/**
 * Adds to one generation of a catalog the records that it lacks of a store's, in order of offset and a commit at a time.
 * Where the bucket already has segments, the records are compared, so none counts as safe on another worker's word.
 */
final class GenerationUpload {
    private final UploadSession session;
    private final CatalogEditor editor;
    private final LocalGeneration local;
    private final ReadContext localContext;
    private final RecordComparison comparison;

    private CatalogGeneration generation = CatalogGeneration.empty(0);
    private boolean disagrees;

    /** An upload that reads the store through a context which skips damage. */
    GenerationUpload(UploadSession session, CatalogEditor editor, LocalGeneration local, ReadContext localContext) {
        this.session = session;
        this.editor = editor;
        this.local = local;
        this.localContext = localContext;
        comparison = new RecordComparison(editor, local, localContext, session);
    }

    /**
     * Uploads until all is there, the two disagree, or the session is out of time.
     *
     * @param previous the catalog's number for the store's generation before this one
     */
    UploadState run(int previous) throws IOException {
        try {
            return upload(previous);
        } catch (BatchCursor.TornWriteException e) {
            session.checkWhole(localContext);
            throw e;
        }
    }

    private UploadState upload(int previous) throws IOException {
        UploadState state = stillValid(local.state());
        GenerationPlacement place = GenerationPlacement.of(local, state, previous, editor.catalog(), comparison);
        if (place.equals(GenerationPlacement.NOWHERE)) {
            disagrees = !local.held().isEmpty();
            return save(UploadState.UNPLACED, 0, true);
        }
        generation = editor.catalog().generation(place.number()).orElse(CatalogGeneration.empty(place.number()));
        GenerationUpdate update = new GenerationUpdate(editor, local, generation);
        if (!place.proven()) {
            long joint = Math.max(local.log().firstOffset(), generation.state().firstOffset());
            update.note(new ManifestNote(Note.Kind.UNVERIFIED_JOIN, joint, joint));
        }
        if (isLost(local.state())) {
            noteLeftElsewhere(update);
        }
        long done = skipAbsent(Math.max(state.safeBelow(), generation.progress().expiredBelow()));
        while (true) {
            int known = localContext.damage().size();
            if (done < local.endOffset()) {
                done = skipAbsent(step(done, update));
            }
            for (Damage damage :
                    localContext.damage().subList(known, localContext.damage().size())) {
                session.warn(damage + " Those records cannot be uploaded.");
                update.lost(damage.firstOffset(), Math.min(done, damage.lastOffset() + 1));
            }
            generation = update.finish(done, session.bucketContext());
            editor.commit(generation);
            if (disagrees && local.closed() && isInAnother(done, local.endOffset(), 1)) {
                // These were doubtful, and have proved to be of the next life.
                disagrees = false;
                return save(generation.number(), local.endOffset(), true);
            }
            boolean finished = disagrees || done == local.endOffset();
            state = save(generation.number(), done, finished);
            if (finished || session.isOutOfTime()) {
                return state;
            }
            update = new GenerationUpdate(editor, local, generation);
        }
    }

    /** Notes what the store has left to a catalog that is lost, or to another bucket. */
    private void noteLeftElsewhere(GenerationUpdate update) {
        OffsetSet left = new OffsetSet();
        local.log().remoteOnly().forEach(range -> left.add(range.from(), range.to()));
        for (Range range : left.remove(editor.log(generation).heldOffsets()).ranges()) {
            update.lost(range.from(), range.to());
            session.warn("The bucket's catalog of " + local.directory()
                    + " is not the one that this store has left records to. What it lacks of them is noted as a gap.");
        }
    }

    /** Whether the catalog is another or an older one than the state tells of. */
    private boolean isLost(UploadState state) {
        return state.catalogId() != editor.catalog().id()
                || editor.catalog()
                        .generation(state.generation())
                        .filter(known -> known.endOffset() >= state.catalogEnd())
                        .isEmpty();
    }

    /** What still holds of a state, which is less if the bucket has lost records or a crash has taken the store's. */
    private UploadState stillValid(UploadState state) throws IOException {
        if (isLost(state)) {
            return UploadState.NONE;
        }
        boolean unchanged = state.safeBelow() <= local.endOffset()
                && (state.safeBelow() == state.durableBelow()
                        || state.safeBelow() <= local.log().firstOffset()
                        || hashBefore(state.safeBelow()) == state.lastHash());
        return unchanged ? state : state.cutTo(Math.min(state.durableBelow(), local.endOffset()));
    }

    /** That of the store's record just below an offset, or 0. */
    private long hashBefore(long offset) throws IOException {
        try (RecordCursor records = local.cursor(localContext.quiet(), offset - 1, offset)) {
            return records.next()
                    ? records.record().fingerprint().hash() ^ records.record().timestamp()
                    : 0;
        }
    }

    private UploadState save(int number, long safeBelow, boolean finished) throws IOException {
        long durableBelow = Math.min(safeBelow, local.point().lastOffset() + 1);
        UploadState state = new UploadState(
                editor.catalog().id(),
                number,
                generation.endOffset(),
                generation.progress().expiredBelow(),
                safeBelow,
                durableBelow,
                durableBelow < safeBelow ? hashBefore(safeBelow) : 0,
                disagrees,
                finished ? local.digest() : 0,
                session.clock().millis());
        session.save(local, state);
        return state;
    }

    /** The first offset from one on that the store answers for, or else its end. */
    private long skipAbsent(long offset) {
        return local.held().remove(0, offset).ranges().stream()
                .findFirst()
                .map(Range::from)
                .orElse(local.endOffset());
    }

    /** Deals with the records from an offset up to the next edge of one of the bucket's segments, and returns that. */
    private long step(long from, GenerationUpdate update) throws IOException {
        long to = local.held().remove(0, from).ranges().get(0).to();
        Segment next = generation.segments().stream()
                .filter(segment -> segment.lastOffset() >= from)
                .findFirst()
                .orElse(null);
        if (next != null && next.baseOffset() <= from) {
            return reconcile(next, from, endOfObject(from, Math.min(to, next.lastOffset() + 1)), update);
        }
        long end = next == null ? to : Math.min(to, next.baseOffset());
        // The generation that follows a truncation starts where the topic was cut.
        if (next != null && from < generation.state().firstOffset() && isInAnother(from, end, -1)) {
            return end;
        }
        disagrees = next != null && comparison.divergesFrom(generation, end);
        return disagrees ? from : insert(from, end, update);
    }

    /** Whether a later generation has all of a range's records or, for a negative direction, an earlier one of its topic. */
    private boolean isInAnother(long from, long to, int direction) throws IOException {
        for (CatalogGeneration other : editor.catalog().generations()) {
            boolean fits = direction > 0
                    ? other.number() > generation.number()
                    : other.number() < generation.number() && other.topicId().equals(generation.topicId());
            if (fits && comparison.isAllIn(other, from, to)) {
                return true;
            }
        }
        return false;
    }

    /** Uploads one object's worth of a range in which the bucket has nothing. */
    private long insert(long from, long to, GenerationUpdate update) throws IOException {
        List<Segment> sources = sourcesOf(from, to);
        Segment first = sources.get(0);
        Segment last = sources.get(sources.size() - 1);
        long end = Math.min(to, last.lastOffset() + 1);
        // A segment of snapshots builds on its first record, so it is one object, which is replaced as it grows.
        long start = session.holdsSnapshots() && !isCutByRepair(first) ? first.baseOffset() : from;
        long lastMillis = appended(last.lastAppendMillis());
        long afterMillis = generation.segments().stream()
                .filter(segment -> first.baseOffset() < start && segment.lastOffset() == start - 1)
                .mapToLong(Segment::lastAppendMillis)
                .findFirst()
                .orElse(appended(first.firstAppendMillis()));
        GenerationDirectory staging = session.startCopy(generation.number(), sources);
        SegmentCopier copier = session.copier();
        copier.roll(start, Math.min(afterMillis, lastMillis), lastMillis);
        try (BatchCursor batches = local.cursor(localContext, start, end)) {
            while (batches.nextBatch()) {
                copier.add(batches, end);
                if (copier.bytes() >= session.upload().objectBytes() && !session.holdsSnapshots()) {
                    end = Math.min(end, Math.max(from, batches.lastOffset()) + 1);
                    break;
                }
            }
        }
        long copiedBelow = end;
        List<Segment> replaced = generation.segments().stream()
                .filter(segment -> segment.baseOffset() >= start && segment.lastOffset() < copiedBelow)
                .toList();
        publish(staging, replaced, update);
        update.reached(from, end);
        return end;
    }

    /** Whether a segment starts within one of the bucket's, as what a repair has left after damage does. */
    private boolean isCutByRepair(Segment own) {
        return generation.segments().stream()
                .anyMatch(listed -> listed.baseOffset() < own.baseOffset() && own.baseOffset() <= listed.lastOffset());
    }

    /** The store's segments from which the next object is made. */
    private List<Segment> sourcesOf(long from, long to) {
        List<Segment> all = local.log().segments();
        int first = local.log().indexOf(from);
        int end = first + 1;
        long limit =
                appended(all.get(first).firstAppendMillis()) + session.upload().objectMillis();
        while (!session.holdsSnapshots()
                && end < all.size()
                && all.get(end).baseOffset() < to
                && appended(all.get(end).lastAppendMillis()) <= limit) {
            end++;
        }
        return all.subList(first, end);
    }

    /** A reader dates what the manifest does not list yet with 0. */
    private long appended(long millis) {
        return millis == 0 ? session.clock().millis() : millis;
    }

    /** Where an object's worth of a range ends in the store. One small object of the bucket may span a gap of any size. */
    private long endOfObject(long from, long to) throws IOException {
        long bytes = 0;
        try (BatchCursor batches = local.cursor(localContext, from, to)) {
            while (!session.holdsSnapshots() && batches.nextBatch()) {
                bytes += BatchHeader.sizeBytes(batches.buffer(), batches.at());
                if (bytes >= session.upload().objectBytes()) {
                    return Math.min(to, Math.max(from, batches.lastOffset()) + 1);
                }
            }
        }
        return to;
    }

    /**
     * Compares a range within one of the bucket's segments, and replaces that if it lacks any of the records. What it has
     * beyond the range becomes an object of its own, so the rest of a long gap lies between two.
     */
    private long reconcile(Segment segment, long from, long to, GenerationUpdate update) throws IOException {
        RecordComparison.Result result = comparison.of(generation, from, to);
        disagrees = result.agreesBelow() < to;
        if (result.lacking()) {
            GenerationDirectory staging = session.startCopy(generation.number(), List.of(segment));
            SegmentCopier copier = session.copier();
            copier.roll(segment.baseOffset(), segment.firstAppendMillis(), segment.lastAppendMillis());
            List<RecordCursor> both = List.of(
                    editor.cursor(session.bucketContext(), generation, segment.baseOffset(), segment.lastOffset() + 1),
                    local.cursor(localContext, from, result.agreesBelow()));
            try (RecordCursor records = new DeduplicatingCursor(localContext.quiet(), both)) {
                while (records.next()) {
                    long offset = records.record().offset();
                    if (offset >= to && copier.nextOffset() <= to && !session.holdsSnapshots()) {
                        copier.roll(offset, segment.firstAppendMillis(), segment.lastAppendMillis());
                    }
                    copier.add(records.record(), session.settings().compression());
                }
            }
            publish(staging, List.of(segment), update);
        }
        update.reached(from, result.agreesBelow());
        return result.agreesBelow();
    }

    private void publish(GenerationDirectory staging, List<Segment> replaced, GenerationUpdate update)
            throws IOException {
        session.checkWhole(localContext);
        SegmentCopier.Copy copy = session.copier().finish();
        long added = Segment.recordsIn(copy.segments()) - Segment.recordsIn(replaced);
        if (added == 0) {
            return;
        }
        if (added < 0) {
            throw new BackspoolException(local.directory() + " has lost records that the bucket has, so its later ones"
                    + " are not uploaded. Run `backspool repair`.");
        }
        update.add(replaced, editor.put(staging, copy.segments()), copy.last());
        session.count(added, session.copier().bytes());
    }
}
