package io.backspool.internal.ingest;

import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.upload.UploadedPartition;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The bucket of a partition that the sink has open: how far it is uploaded, and the records that only it holds. */
public final class PartitionBucket {
    /** A compacted source's first record is looked up at every check. */
    private static final int REMEMBERED_RECORDS = 4;

    private final UploadedPartition upload;
    private final PartitionWriter writer;
    private final BucketLookups lookups;
    private final Map<Long, RecordFingerprint> remembered = new HashMap<>();
    private @Nullable BucketRecords records;
    private boolean usedSinceTick;

    PartitionBucket(UploadedPartition upload, PartitionWriter writer, BucketLookups lookups) {
        this.upload = upload;
        this.writer = writer;
        this.lookups = lookups;
    }

    private BucketRecords records() {
        usedSinceTick = true;
        if (records == null) {
            records = new BucketRecords(writer, lookups);
        }
        return records;
    }

    /** The record at an offset, if only the bucket has it. */
    Optional<RecordFingerprint> stored(long offset) {
        boolean startsRun = records == null;
        if (remembered.containsKey(offset) || !records().offsets().contains(offset)) {
            return Optional.ofNullable(remembered.get(offset));
        }
        Optional<RecordFingerprint> found = records().atOrAfter(offset).filter(record -> record.offset() == offset);
        if (startsRun && found.isPresent()) {
            if (remembered.size() == REMEMBERED_RECORDS) {
                remembered.clear();
            }
            remembered.put(offset, found.get());
        }
        return found;
    }

    /** The generation's oldest record, if the store has left that to the bucket. */
    Optional<RecordFingerprint> first() {
        return records().offsets().ranges().stream()
                .findFirst()
                .filter(range -> range.from() < writer.state().firstOffset())
                .flatMap(range -> records().atOrAfter(range.from()));
    }

    /** Whether the store leaves any of some offsets to the bucket. */
    boolean holdsAny(OffsetRange range) {
        return !records().offsets().retain(range.first(), range.last() + 1).isEmpty();
    }

    /** Whether the store leaves an offset to the bucket, and it is not known to have expired there. */
    boolean answersFor(long offset) {
        return holdsAny(OffsetRange.of(offset)) && !records().hasExpired(offset);
    }

    /** The bucket's notes, if the store leaves anything to it. */
    List<Note> notes() {
        return records().offsets().isEmpty() ? List.of() : records().notes();
    }

    /** The records of a range, if only the bucket has any of them. A hole must not be made up, so this may fail. */
    Optional<RecordCursor> cursor(long from, long to) throws IOException {
        return holdsAny(new OffsetRange(from, to - 1)) ? Optional.of(records().cursor(from, to)) : Optional.empty();
    }

    /** The topic ID of each generation that the bucket has of a partition, as far as it answers. */
    Map<Integer, String> topicIds(TopicPartition partition) {
        return lookups.topicIds(partition);
    }

    void generationStarted() {
        remembered.clear();
        closeRecords();
    }

    void tick() {
        if (!usedSinceTick) {
            closeRecords();
        }
        usedSinceTick = false;
        upload.tick(writer.generation());
    }

    /** Whether the partition should be closed and opened again, to go on from the catalog. */
    public boolean needsJoin() {
        return upload.needsJoin(writer.generation(), writer.lastOffset());
    }

    /** The last offset up to which the bucket has a generation, or -1. Any thread may ask. */
    public long uploadedOffset(long generation) {
        return upload.uploadedOffset(generation);
    }

    /** The time since the bucket last had all records, or 0 if it has them up to this one. Any thread may ask. */
    public long lagMillis(long generation, long lastOffset) {
        return upload.lagMillis(generation, lastOffset);
    }

    private void closeRecords() {
        if (records != null) {
            records.close();
            records = null;
        }
    }

    void close() {
        closeRecords();
        upload.close();
    }
}
