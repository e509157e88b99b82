package io.backspool.internal.record;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.TimestampType;
import io.backspool.spi.Bytes;
import io.backspool.spi.RecordView;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the records of a batch in place, for every reader, and is itself the view of the current record. This
 * is the scan path: it allocates nothing per record. It trusts no length or count, even under a good checksum.
 * {@link BatchEncoder} has the grammar.
 */
public final class RecordDecoder implements RecordView, AutoCloseable {
    private static final int NULL = -1;
    private static final int MAX_KEPT_BYTES = 2 << 20;
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final BatchCompressor codecs;
    private final BufferBytes key = new BufferBytes();
    private final BufferBytes value = new BufferBytes();
    private final BufferBytes headerValue = new BufferBytes();
    private final HeaderNameDecoder headerNames = new HeaderNameDecoder();
    private ByteBuffer decompressed = NOTHING;

    private ByteBuffer buffer = NOTHING;
    private int position;
    private int batchEnd;
    private int remaining;
    private long baseOffset;
    private long lastOffset;
    private long baseTimestamp;
    private boolean logAppendTime;

    private long offset;
    private long timestamp;
    private int recordStart;
    private int contentStart;
    private int recordEnd;
    private int keyStart;
    private int keyLength;
    private int valueStart;
    private int valueLength;
    private int headersStart;
    private int headerCount;
    private int headerIndex;
    private int headerStart;

    /** A decoder with decompressors of its own. */
    public RecordDecoder() {
        this(new BatchCompressor());
    }

    private RecordDecoder(BatchCompressor codecs) {
        this.codecs = codecs;
    }

    /** Another decoder for the same thread, which borrows this one's decompressors and needs no closing. */
    public RecordDecoder sibling() {
        return new RecordDecoder(codecs);
    }

    /** Tells a listener, which may wait, of each size before this decoder or a sibling takes it to decompress. */
    public void beforeGrowth(IntConsumer listener) {
        codecs.beforeGrowth(listener);
    }

    /** Moves to just before the first record of a batch whose header and checksum have been checked. */
    public void open(ByteBuffer source, int at) throws CorruptBatchException {
        clear();
        int start = at + BatchHeader.BYTES;
        int end = at + BatchHeader.sizeBytes(source, at);
        Compression compression = BatchHeader.compression(source, at);
        int count = BatchHeader.recordCount(source, at);
        if (compression == Compression.NONE || count == 0) {
            buffer = source;
            recordEnd = start;
            batchEnd = end;
        } else {
            buffer = decompress(compression, source, start, end);
            recordEnd = 0;
            batchEnd = buffer.limit();
        }
        remaining = count;
        baseOffset = BatchHeader.baseOffset(source, at);
        lastOffset = BatchHeader.lastOffset(source, at);
        logAppendTime = BatchHeader.isLogAppendTime(source, at);
        baseTimestamp = logAppendTime ? BatchHeader.maxTimestamp(source, at) : BatchHeader.baseTimestamp(source, at);
        offset = baseOffset - 1;
    }

    private ByteBuffer decompress(Compression compression, ByteBuffer source, int start, int end)
            throws CorruptBatchException {
        int limit = source.limit();
        try {
            decompressed = codecs.decompress(
                    compression, source.limit(end).position(start), decompressed.clear(), RecordLimits.MAX_BATCH_BYTES);
            return decompressed;
        } catch (DataFormatException e) {
            throw new CorruptBatchException("cannot decompress: " + e.getMessage());
        } finally {
            source.limit(limit);
        }
    }

    /** Leaves the batch, and releases any large buffer. */
    public void clear() {
        remaining = 0;
        buffer = NOTHING;
        key.clear();
        value.clear();
        headerValue.clear();
        if (decompressed.capacity() > MAX_KEPT_BYTES) {
            decompressed = NOTHING;
        }
    }

    /** Leaves the batch, and releases its buffer whatever the size. */
    public void release() {
        clear();
        decompressed = NOTHING;
    }

    /** The size of the buffer that this decoder decompresses into. */
    public int ownBytes() {
        return decompressed.capacity();
    }

    /** Moves to the next record, if there is one, and reads only its offset and timestamp. */
    public boolean next() throws CorruptBatchException {
        if (remaining == 0) {
            return false;
        }
        recordStart = recordEnd;
        position = recordEnd;
        long length = varint(batchEnd);
        if (length < 0 || length > batchEnd - position) {
            throw malformed();
        }
        recordEnd = position + (int) length;
        // Kafka leaves a record's attributes unused.
        position++;
        long timestampDelta = varint(recordEnd);
        long next = baseOffset + varint(recordEnd);
        if (next <= offset || next > lastOffset || (--remaining == 0 && recordEnd != batchEnd)) {
            throw malformed();
        }
        offset = next;
        timestamp = logAppendTime ? baseTimestamp : baseTimestamp + timestampDelta;
        contentStart = position;
        return true;
    }

    /** Finds and checks the current record's key, value and headers. Call it before asking for them. */
    public void readContent() throws CorruptBatchException {
        position = contentStart;
        keyLength = skipField();
        keyStart = position - keyLength;
        valueLength = skipField();
        valueStart = position - valueLength;
        headerCount = 0;
        boolean endsHere = recordEnd - position == 1 && buffer.get(position) == 0;
        if (!endsHere || recordEnd - contentStart > RecordLimits.MAX_RECORD_BYTES) {
            readHeaders();
        }
    }

    private void readHeaders() throws CorruptBatchException {
        long count = varint(recordEnd);
        headersStart = position;
        headerStart = position;
        headerIndex = 0;
        int size = Math.max(0, keyLength) + Math.max(0, valueLength);
        for (long i = 0; i < count; i++) {
            int nameLength = skipField();
            if (nameLength == NULL) {
                throw malformed();
            }
            size += nameLength + Math.max(0, skipField());
        }
        if (count < 0 || position != recordEnd) {
            throw malformed();
        }
        if (size > RecordLimits.MAX_RECORD_BYTES) {
            remaining = 0;
            throw new CorruptBatchException("a record is larger than the limit of 128 MiB");
        }
        headerCount = (int) count;
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public long timestamp() {
        return timestamp;
    }

    /** Who set the timestamp. */
    public TimestampType timestampType() {
        if (timestamp == ArchivedRecord.NO_TIMESTAMP) {
            return TimestampType.UNKNOWN;
        }
        return logAppendTime ? TimestampType.LOG_APPEND : TimestampType.CREATE;
    }

    @Override
    public @Nullable Bytes key() {
        return keyLength == NULL ? null : key.show(buffer, keyStart, keyLength);
    }

    @Override
    public @Nullable Bytes value() {
        return valueLength == NULL ? null : value.show(buffer, valueStart, valueLength);
    }

    @Override
    public int headerCount() {
        return headerCount;
    }

    @Override
    public String headerName(int index) {
        seekHeader(index);
        int length = skipCheckedField();
        return headerNames.decode(buffer, position - length, length);
    }

    /** Whether {@link #headerName} keeps the bytes of all of the record's header names. */
    public boolean hasUtf8HeaderNames() {
        for (int i = 0; i < headerCount; i++) {
            seekHeader(i);
            int length = skipCheckedField();
            if (!headerNames.isUtf8(buffer, position - length, length)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public @Nullable Bytes headerValue(int index) {
        seekHeader(index);
        skipCheckedField();
        int length = skipCheckedField();
        return length == NULL ? null : headerValue.show(buffer, position - length, length);
    }

    /** Whether the current record's key, its value, or the name or value of a header holds some bytes. */
    public boolean contains(ByteString wanted) {
        // Most records lack them altogether, and one search over all fields is the fastest way to tell.
        if (!wanted.occursIn(buffer, contentStart, recordEnd)) {
            return false;
        }
        boolean found = wanted.occursIn(buffer, valueStart, valueStart + valueLength)
                || wanted.occursIn(buffer, keyStart, keyStart + keyLength);
        position = headersStart;
        for (int field = 0; !found && field < 2 * headerCount; field++) {
            int length = skipCheckedField();
            found = wanted.occursIn(buffer, position - length, position);
        }
        return found;
    }

    /** The current record's attributes. They mean something only in {@link FilteredBatches}. */
    public byte attributes() {
        return buffer.get(attributesAt());
    }

    private int attributesAt() {
        int at = recordStart;
        while (buffer.get(at) < 0) {
            at++;
        }
        return at + 1;
    }

    /** The size of the records, decompressed, that follow the current one in its batch. */
    public int remainingBytes() {
        return batchEnd - recordEnd;
    }

    /** Appends those records as their batch has them, unchecked, and returns their number. */
    int copyRemaining(ByteBuffer target) {
        int at = target.position();
        target.put(at, buffer, recordEnd, remainingBytes()).position(at + remainingBytes());
        return remaining;
    }

    int encodedSize() {
        return recordEnd - recordStart;
    }

    /** Appends the current record as its batch has it, but with other attributes. */
    void copyEncoded(ByteBuffer target, byte attributes) {
        int at = target.position();
        target.put(at, buffer, recordStart, encodedSize())
                .put(at + attributesAt() - recordStart, attributes)
                .position(at + encodedSize());
    }

    /** The current record's {@link RecordContent#hash}. */
    long contentHash() {
        return RecordContent.hash(buffer, contentStart, recordEnd);
    }

    /** A copy of the current record, as one of {@link UnbatchedRecords}. */
    public byte[] copy() {
        byte[] copy = new byte[UnbatchedRecords.PREFIX_BYTES + contentSize()];
        UnbatchedRecords.putPrefix(ByteBuffer.wrap(copy), offset, timestamp, timestampType(), contentSize());
        buffer.get(contentStart, copy, UnbatchedRecords.PREFIX_BYTES, contentSize());
        return copy;
    }

    /** Moves to a record that was taken out of its batch with {@link #copy}. */
    public void show(byte[] copy) throws CorruptBatchException {
        buffer = ByteBuffer.wrap(copy);
        offset = buffer.getLong();
        timestamp = buffer.getLong();
        logAppendTime = buffer.get() == 1;
        remaining = 0;
        contentStart = UnbatchedRecords.PREFIX_BYTES;
        recordEnd = copy.length;
        readContent();
    }

    void copyKey(BatchKeys target) {
        if (keyLength != NULL) {
            target.add(buffer, keyStart, keyLength);
        }
    }

    int contentSize() {
        return recordEnd - contentStart;
    }

    void copyContent(ByteBuffer target, int at) {
        target.put(at, buffer, contentStart, contentSize());
    }

    @Override
    public void close() {
        codecs.close();
    }

    /** Goes on from the header last asked for, so that reading them in order takes one pass. */
    private void seekHeader(int index) {
        if (Objects.checkIndex(index, headerCount) < headerIndex) {
            headerIndex = 0;
            headerStart = headersStart;
        }
        position = headerStart;
        for (; headerIndex < index; headerIndex++) {
            skipCheckedField();
            skipCheckedField();
        }
        headerStart = position;
    }

    private int skipCheckedField() {
        try {
            return skipField();
        } catch (CorruptBatchException e) {
            throw new IllegalStateException("The view was used after the replay had moved on.", e);
        }
    }

    /** Steps over a length and its bytes, and returns the length. */
    private int skipField() throws CorruptBatchException {
        long length = varint(recordEnd);
        if (length < NULL || length > recordEnd - position) {
            throw malformed();
        }
        position += (int) Math.max(0, length);
        return (int) length;
    }

    /** Nearly every number takes one byte or two. The rest have a method of their own, so that this inlines. */
    private long varint(int limit) throws CorruptBatchException {
        int at = position;
        if (at < limit) {
            int first = buffer.get(at);
            if (first >= 0) {
                position = at + 1;
                return Varints.unzigzag(first);
            }
            int second = at + 1 < limit ? buffer.get(at + 1) : -1;
            if (second >= 0) {
                position = at + 2;
                return Varints.unzigzag((first & 0x7F) | second << 7);
            }
        }
        return longVarint(limit);
    }

    private long longVarint(int limit) throws CorruptBatchException {
        long raw = 0;
        int at = position;
        for (int shift = 0; at < limit && shift < Long.SIZE; shift += 7) {
            byte next = buffer.get(at++);
            raw |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                position = at;
                return Varints.unzigzag(raw);
            }
        }
        throw malformed();
    }

    private CorruptBatchException malformed() {
        remaining = 0;
        return new CorruptBatchException("malformed record");
    }
}
