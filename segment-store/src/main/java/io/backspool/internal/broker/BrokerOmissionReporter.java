package io.backspool.internal.broker;

import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.Damage;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Warns of the records that a {@link BrokerCursor} leaves out or changes. */
final class BrokerOmissionReporter implements BrokerBatchScan.Losses {
    private final ReadContext context;
    private final LogLocation directory;
    private final ReadBounds bounds;

    /** A cursor meets the same damage in reading ahead and again in reading. */
    private final Set<Damage> reported = new HashSet<>();

    private long aborted;
    private long undecided;
    private boolean warnedOfHeaderName;

    BrokerOmissionReporter(ReadContext context, LogLocation directory, ReadBounds bounds) {
        this.context = context;
        this.directory = directory;
        this.bounds = bounds;
    }

    /** The sentence for records that are there, and are not shown. */
    static String hidden(LogLocation directory, long records, String why) {
        return String.format(
                Locale.ROOT,
                "%s: read_committed hides %,d %s %s. Use --isolation-level read_uncommitted to see all.",
                directory,
                records,
                records == 1 ? "record" : "records",
                why);
    }

    @Override
    public void damage(Damage damage, boolean mayHideMarker) {
        if (bounds.overlapsOffsets(damage.firstOffset(), damage.lastOffset())) {
            report(damage);
        }
    }

    @Override
    public void gap(long firstOffset, long lastOffset) {
        if (bounds.overlapsOffsets(firstOffset, lastOffset)) {
            context.warn(String.format(
                    Locale.ROOT,
                    "%s has no offsets %,d to %,d between two compacted segments. cleaner-offset-checkpoint does not"
                            + " cover them, so a log may be missing.",
                    directory,
                    firstOffset,
                    lastOffset));
        }
    }

    void report(Damage damage) {
        if (reported.add(damage)) {
            context.report(
                    damage,
                    damage instanceof LegacyMessages.UnsupportedRange
                            ? "For the other records, replay with --skip-damaged."
                            : "Read another replica's directory, or replay with --skip-damaged.");
        }
    }

    void changedHeaderName(long offset) {
        if (!warnedOfHeaderName) {
            warnedOfHeaderName = true;
            context.warn(String.format(
                    Locale.ROOT,
                    "%s: the record at offset %,d has a header name that is not UTF-8, and later ones may. Such a name"
                            + " is shown with U+FFFD for its bad bytes, as in Kafka's Java client.",
                    directory,
                    offset));
        }
    }

    /** Counts a wanted record whose transaction is not known to have committed. */
    void count(TransactionResolver.Outcome outcome) {
        if (outcome == TransactionResolver.Outcome.ABORTED) {
            aborted++;
        } else {
            undecided++;
        }
    }

    /** For a reader of batches, which counts no records. */
    void warnOfLostOutcomes() {
        String warning = directory + ": read_committed hides the records of transactions whose outcome is lost."
                + " Use --isolation-level read_uncommitted to see all.";
        context.warnInexact(warning, warning);
    }

    void warnOfHiddenRecords() {
        if (aborted > 0) {
            context.warn(hidden(directory, aborted, "of aborted transactions"));
        }
        if (undecided > 0) {
            String warning = hidden(directory, undecided, "of transactions whose outcome is lost");
            context.warnInexact(warning, warning);
        }
    }
}
