package io.backspool.internal.upload;

import io.backspool.internal.log.OffsetLookup;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.Optional;

/** Compares a store's records with those that a bucket has at the same offsets. Equal records may lie in other batches. */
final class RecordComparison {
    /** Compaction of the source may have kept so many of a store's records from the worker that uploaded its range. */
    private static final int MAX_UNCOMMON_RECORDS = 10_000;

    private final CatalogEditor editor;
    private final LocalGeneration local;
    private final ReadContext localContext;
    private final UploadSession session;

    /**
     * How a range compares.
     *
     * @param agreesBelow the range's end, unless the two diverge before it
     * @param sureBelow where the records start that the bucket lacks and no equal one follows, or else the same
     * @param common whether they have an equal record before that
     * @param lacking whether the bucket lacks any record that was read
     */
    record Result(long agreesBelow, long sureBelow, boolean common, boolean lacking) {}

    private enum Until {
        END,
        COMMON,
        LACKING
    }

    RecordComparison(CatalogEditor editor, LocalGeneration local, ReadContext localContext, UploadSession session) {
        this.editor = editor;
        this.local = local;
        this.localContext = localContext;
        this.session = session;
    }

    Result of(CatalogGeneration generation, long from, long to) throws IOException {
        Result result = compare(generation, from, to, Until.END);
        return result.agreesBelow == to && result.sureBelow < to && divergesFrom(generation, to)
                ? new Result(result.sureBelow, result.sureBelow, result.common, result.lacking)
                : result;
    }

    /** Whether the first record that both have from an offset on differs. */
    boolean divergesFrom(CatalogGeneration generation, long offset) throws IOException {
        long to = Math.min(local.endOffset(), generation.endOffset());
        try (RecordCursor others = editor.cursor(session.bucketContext(), generation, offset, Math.max(offset, to))) {
            return others.next() && compare(generation, others.record().offset(), to, Until.COMMON).agreesBelow < to;
        }
    }

    /** Whether the first record that both have is the same. It is empty if they have none in common. */
    Optional<Boolean> startsAlike(CatalogGeneration generation) throws IOException {
        long to = Math.min(local.endOffset(), generation.endOffset());
        Result result = compare(generation, generation.state().firstOffset(), to, Until.COMMON);
        return result.common || result.agreesBelow < to ? Optional.of(result.common) : endsAlike(generation);
    }

    /**
     * Records at expired offsets are not uploaded, so they must not be of another life. The catalog still knows its last
     * record, and a store whose own last has a lower offset and a later time has seen the topic start again.
     */
    private Optional<Boolean> endsAlike(CatalogGeneration generation) throws IOException {
        RecordFingerprint last = generation.state().point().last();
        if (last == null
                || local.held().retain(0, generation.progress().expiredBelow()).isEmpty()) {
            return Optional.empty();
        }
        try (RecordCursor own = local.cursor(localContext, last.offset(), last.offset() + 1)) {
            if (own.next()) {
                return Optional.of(
                        goesByTime(generation)
                                ? own.record().timestamp() == last.timestamp()
                                : own.record().fingerprint().equals(last));
            }
        }
        return Optional.ofNullable(local.point().last())
                .filter(own -> own.offset() < last.offset() && own.timestamp() > last.timestamp())
                .map(own -> false);
    }

    /** A transform may never give the same bytes twice. */
    private boolean goesByTime(CatalogGeneration generation) {
        return local.point().transformed() || generation.state().point().transformed();
    }

    /** Whether a generation has every record of a range. */
    boolean isAllIn(CatalogGeneration generation, long from, long to) throws IOException {
        Result result = compare(generation, from, to, Until.LACKING);
        return result.common && !result.lacking && result.agreesBelow == to;
    }

    private Result compare(CatalogGeneration generation, long from, long to, Until until) throws IOException {
        boolean byTime = goesByTime(generation);
        boolean common = false;
        int lacking = 0;
        long unsureFrom = Long.MAX_VALUE;
        try (RecordCursor own = local.cursor(localContext, from, to);
                OffsetLookup others =
                        new OffsetLookup(offset -> editor.cursor(session.bucketContext(), generation, offset, to))) {
            while (own.next()) {
                StoredRecord record = own.record();
                StoredRecord other = others.at(record.offset());
                if (other == null) {
                    lacking = Math.min(MAX_UNCOMMON_RECORDS, lacking + 1);
                    unsureFrom = Math.min(unsureFrom, record.offset());
                } else if (byTime
                        ? other.timestamp() == record.timestamp()
                        : other.fingerprint().equals(record.fingerprint())) {
                    common = true;
                    unsureFrom = Long.MAX_VALUE;
                } else {
                    // After a truncation, new records may stand in the holes between the old ones.
                    long diverges = Math.min(unsureFrom, record.offset());
                    return new Result(diverges, diverges, common, lacking > 0);
                }
                if (until == Until.LACKING
                        ? lacking > 0
                        : (until == Until.COMMON && (common || lacking == MAX_UNCOMMON_RECORDS))) {
                    break;
                }
            }
        }
        session.checkWhole(localContext);
        return new Result(to, Math.min(unsureFrom, to), common, lacking > 0);
    }
}
