package io.backspool.internal.ingest;

import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.log.BucketMemo;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.OffsetLookup;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.remote.BucketPartition;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The part of a sink's generation that only its bucket holds, for the sink's checks of its source. While the bucket is
 * away, none of those records can be compared. One thread uses it.
 */
final class BucketRecords implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BucketRecords.class);

    private final PartitionWriter writer;
    private final BucketLookups lookups;
    private final ReadContext context;
    private OffsetSet offsets = new OffsetSet();
    private long localStart = -1;
    private @Nullable LogSnapshot log;
    private @Nullable OffsetLookup lookup;

    /** The records of the writer's current generation. */
    BucketRecords(PartitionWriter writer, BucketLookups lookups) {
        this.writer = writer;
        this.lookups = lookups;
        context = new ReadContext(writer.partition().resources().cache(), LOG::warn, false);
    }

    /** The offsets that the store leaves to the bucket. Retention adds to them at any time, so ask the store first. */
    OffsetSet offsets() {
        ManifestState state = writer.state();
        if (state.firstOffset() != localStart) {
            localStart = state.firstOffset();
            offsets = new OffsetSet();
            BucketMemo.of(state)
                    .ifPresent(memo -> memo.remoteOnly(state).forEach(range -> offsets.add(range.from(), range.to())));
            // The catalog may have been read before those records were uploaded.
            log = null;
            closeLookup();
        }
        return new OffsetSet().add(offsets);
    }

    /** The first record at or after an offset, if the bucket answers. */
    Optional<RecordFingerprint> atOrAfter(long offset) {
        return lookups.attempt(() -> {
            if (lookup == null) {
                lookup = new OffsetLookup(from -> cursor(from, Long.MAX_VALUE));
            }
            return Optional.ofNullable(lookup.atOrAfter(offset)).map(StoredRecord::fingerprint);
        });
    }

    /** Whether the bucket answers, and now begins after an offset. */
    boolean hasExpired(long offset) {
        return lookups.attempt(() -> Optional.of(offset < log().firstOffset())).orElse(false);
    }

    /** The bucket's records in a range. */
    RecordCursor cursor(long from, long to) throws IOException {
        return log().cursor(context, ReadBounds.offsets(from, to));
    }

    /** The generation's notes. While the bucket is away, none of its records can be verified, and a note says so. */
    List<Note> notes() {
        return lookups.attempt(() -> Optional.of(log().state().notes()))
                .orElseGet(() -> offsets.ranges().stream()
                        .map(range -> new OffsetRange(range.from(), range.to() - 1).as(Note.Kind.UNVERIFIED_JOIN))
                        .toList());
    }

    private LogSnapshot log() throws IOException {
        if (log == null) {
            log = read();
        }
        return log;
    }

    private LogSnapshot read() throws IOException {
        BucketPartition partition = lookups.partition(writer.partition().name());
        Catalog catalog = partition.read().catalog();
        BucketMemo memo = BucketMemo.of(writer.state()).orElseThrow();
        UploadState state = UploadState.read(writer.directory(), memo.url());
        boolean uploaded = state.safeBelow() > 0;
        Optional<CatalogGeneration> generation = Optional.ofNullable(catalog)
                .filter(found -> found.id() == (uploaded ? state.catalogId() : memo.catalogId()))
                .flatMap(found -> found.generation(uploaded ? state.generation() : memo.generation()));
        // What a bucket has lost, the next upload notes.
        return partition.log(
                requireNonNullElse(catalog, Catalog.empty(0)), generation.orElse(CatalogGeneration.empty(0)));
    }

    private void closeLookup() {
        if (lookup != null) {
            lookup.close();
            lookup = null;
        }
    }

    @Override
    public void close() {
        closeLookup();
        context.close();
    }
}
