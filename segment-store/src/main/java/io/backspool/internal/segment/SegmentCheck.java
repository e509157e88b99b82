package io.backspool.internal.segment;

import io.backspool.internal.config.InstalledProviders;
import io.backspool.internal.record.BatchStats;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.record.RecordDecoder;
import io.backspool.internal.record.SpanAccumulator;
import io.backspool.model.Damage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Validates every batch, record and index of a segment, for verify and repair. It changes nothing. */
public final class SegmentCheck {
    private final ReadContext context;

    private final SegmentSource source;
    private final Segment segment;
    private final SpanAccumulator found;
    private final List<Damage> damage = new ArrayList<>();
    private @Nullable String indexProblem;
    private long extraBytes;

    /** Receives each valid batch. */
    @FunctionalInterface
    public interface Batches {
        /** Takes a batch that fills the buffer. Both are valid during the call only. */
        void accept(ByteBuffer bytes, BatchStats batch) throws IOException;
    }

    /** A check that has read nothing yet. */
    public SegmentCheck(ReadContext context, SegmentSource source, Segment segment) {
        this.context = context;

        this.source = source;
        this.segment = segment;
        found = new SpanAccumulator(RangeStats.empty(segment.baseOffset()));
    }

    /**
     * Checks the segment, once, and returns this check.
     *
     * @throws StaleSegmentException if it expires or is replaced meanwhile
     */
    public SegmentCheck run(Batches validBatches) throws IOException {
        try (OpenIndexReader index = OpenIndexReader.open(source, segment)) {
            read(index, openIndex(index), validBatches);
        }
        if (segment.sealed()) {
            extraBytes = Math.max(0, source.size(segment, SegmentFileNames.LOG) - segment.logBytes());
        }
        if (!isValid()) {
            StaleSegmentException.requireListed(source, segment);
        }
        return this;
    }

    private @Nullable IndexCheck openIndex(OpenIndexReader index) throws IOException {
        IndexMetadata indexes = segment.indexes();
        if (indexes.isNone()) {
            return null;
        }
        try {
            for (IndexMetadata.Part part : indexes.files()) {
                if (indexes.sealed() && source.size(segment, part.suffix()) > part.length()) {
                    throw new CorruptIndexException(source.location().index(segment, part.suffix()) + " is too long");
                }
            }
            if (InstalledProviders.indexFormat(indexes.format()).isPresent()) {
                return index.lookUp(IndexCheck::new);
            }
            context.warnOnce(
                    indexes.format(),
                    "The index format '" + indexes.format() + "' is not installed. Only its checksums are checked.");
            VerifiedIndexes.open(source.location(), segment, source::openIndex).close();
        } catch (CorruptIndexException e) {
            indexProblem = e.getMessage();
        }
        return null;
    }

    private void read(OpenIndexReader index, @Nullable IndexCheck lookups, Batches validBatches) throws IOException {
        RecordDecoder records = context.newDecoder();
        BatchStats batch = new BatchStats().keepingKeys(lookups != null && IndexBuilder.mayIndexKeys(segment));
        try (SegmentScan scan = new SegmentScan(context, source, ReadBounds.ALL)) {
            scan.open(segment, 0);
            for (boolean more = true; more; ) {
                try {
                    more = scan.next();
                    if (more) {
                        BatchReader reader = scan.batch();
                        long firstOffset =
                                batch.at(reader.position()).read(records, reader.buffer(), reader.at(), true);
                        found.add(batch);
                        if (lookups != null && indexProblem == null && damage.isEmpty()) {
                            checkLookups(index, lookups, batch, firstOffset);
                        }
                        validBatches.accept(reader.buffer().slice(reader.at(), (int) batch.sizeBytes()), batch);
                    }
                } catch (CorruptBatchException e) {
                    damage.add(scan.skipDamage(e));
                }
            }
        }
    }

    private void checkLookups(OpenIndexReader index, IndexCheck lookups, BatchStats batch, long firstOffset) {
        try {
            index.lookUp(reader -> lookups.check(batch, firstOffset));
            if (batch.keys().areKnown() && batch.position() < segment.indexes().logBytes()) {
                index.lookUp(reader -> lookups.checkKeys(batch));
            }
        } catch (CorruptIndexException e) {
            indexProblem = "The index of " + source.location().log(segment) + " is wrong. " + e.getMessage();
        }
    }

    /** Whether nothing at all is wrong. */
    public boolean isValid() {
        return indexProblem == null && !isLogCorrupt();
    }

    /** Whether the log is anything but what the manifest says. */
    public boolean isLogCorrupt() {
        return extraBytes > 0 || !damage.isEmpty() || !segment.span().describes(found());
    }

    /** What the valid batches hold. */
    public RangeStats found() {
        return RangeStats.of(found);
    }

    /** Where the log cannot be read. */
    public List<Damage> damage() {
        return damage;
    }

    /** What is wrong with the indexes. */
    public Optional<String> indexProblem() {
        return Optional.ofNullable(indexProblem);
    }

    /** How much longer a sealed log is than it should be. */
    public long extraBytes() {
        return extraBytes;
    }
}
