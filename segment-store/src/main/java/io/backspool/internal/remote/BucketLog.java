package io.backspool.internal.remote;

import io.backspool.internal.segment.IndexFile;
import io.backspool.internal.segment.IndexMetadata;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.internal.segment.StaleSegmentException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/**
 * The {@link SegmentSource} of one generation in a bucket. By itself it fetches only what it is asked for; a cursor reads
 * through a {@link FetchAhead}. Thread-safe.
 */
final class BucketLog implements SegmentSource {
    /** Enough for a batch and the one after it. Each further request of a sequential reader is twice as long. */
    private static final int FIRST_BYTES = 128 << 10;

    private final BucketPartition partition;
    private final BucketLocation location;
    private final CatalogGeneration generation;
    private final RangeCache ranges;

    /** Finds the piece that has a position of a log. */
    interface Pieces {
        RangeCache.Piece at(long position) throws IOException;
    }

    BucketLog(BucketPartition partition, BucketLocation location, CatalogGeneration generation) {
        this.partition = partition;
        this.location = location;
        this.generation = generation;
        ranges = partition.bucket().ranges();
    }

    @Override
    public LogLocation location() {
        return location;
    }

    OpenBucket bucket() {
        return partition.bucket();
    }

    long expiredBelow() {
        return generation.progress().expiredBelow();
    }

    String key(Segment segment) {
        return location.prefix() + BucketKeys.logName(segment);
    }

    @Override
    public void readLog(Segment segment, ByteBuffer target, long position) throws IOException {
        readLog(segment, target, position, at -> unplanned(segment, at));
    }

    RangeCache.Piece unplanned(Segment segment, long position) {
        int bytes = Math.max(FIRST_BYTES, 2 * ranges.lengthBefore(key(segment), position));
        RangeCache.Piece piece = ranges.at(
                key(segment),
                position,
                Math.min(segment.logBytes(), position + Math.min(bytes, RangeCache.MAX_PIECE_BYTES)));
        ranges.pass(piece.key, piece.start);
        return piece;
    }

    void readLog(Segment segment, ByteBuffer target, long position, Pieces pieces) throws IOException {
        long at = position;
        while (target.hasRemaining() && at < segment.logBytes()) {
            RangeCache.Piece piece = pieces.at(at);
            await(segment, piece);
            int count = piece.copy(at, target);
            if (count == 0) {
                return;
            }
            at += Math.max(0, count);
        }
    }

    /** An object that is gone has most likely been replaced, which a newer catalog shows. */
    private ByteBuffer await(Segment segment, RangeCache.Piece piece) throws IOException {
        try {
            return piece.await();
        } catch (NoSuchFileException e) {
            if (lists(segment)) {
                partition.read();
            }
            StaleSegmentException.requireListed(this, segment);
            throw e;
        }
    }

    @Override
    public IndexFile openIndex(Segment segment, String suffix) throws IOException {
        String key = location.prefix() + BucketKeys.indexesName(segment);
        long start = 0;
        for (IndexMetadata.Part part : segment.indexes().files()) {
            if (part.suffix().equals(suffix)) {
                RangeCache.Piece all = ranges.at(key, 0, segment.storedBytes() - segment.logBytes());
                ByteBuffer bytes = await(segment, all);
                ranges.pass(key, 0);
                if (start + part.length() > bytes.limit()) {
                    throw new EOFException(key);
                }
                return new FetchedIndex(bytes.slice((int) start, part.length()));
            }
            start += part.length();
        }
        throw new NoSuchFileException(key);
    }

    /** By the latest catalog that has been read. An object is never changed, so this need ask for no newer one. */
    @Override
    public boolean lists(Segment segment) {
        return Optional.ofNullable(partition.latest().catalog())
                .flatMap(catalog -> catalog.generation(location.generation()))
                .filter(latest -> latest.segments().stream().anyMatch(listed -> listed.id() == segment.id()))
                .isPresent();
    }

    @Override
    public boolean discard(Segment segment) {
        ranges.discard(key(segment));
        ranges.discard(location.prefix() + BucketKeys.indexesName(segment));
        return true;
    }

    @Override
    public Optional<String> topicId() {
        return generation.topicId();
    }

    @Override
    public long nextOffset(long lastOffset) {
        return Math.max(lastOffset + 1, generation.progress().nextOffset());
    }

    private record FetchedIndex(ByteBuffer bytes) implements IndexFile {
        @Override
        public long length() {
            return bytes.limit();
        }

        @Override
        public ByteBuffer read(long position, int count) {
            return bytes.slice((int) position, (int) Math.min(count, bytes.limit() - position));
        }

        @Override
        public long heapBytes() {
            return bytes.limit();
        }

        @Override
        public void close() {}
    }
}
