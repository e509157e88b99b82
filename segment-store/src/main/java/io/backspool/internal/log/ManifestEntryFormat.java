package io.backspool.internal.log;

import io.backspool.internal.io.IoCallable;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.record.RecordLimits;
import io.backspool.internal.segment.IndexMetadata;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.model.Note;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of the manifest's entries. All is big-endian. A list starts with its count (4), a text with its length (2),
 * and an optional part with a flag (1).
 *
 * <pre>
 * entry       := 1 snapshot | 2 segment | 3 point
 * snapshot    := bootId(8) segment* nextBase(8) point note* memo* obsoleteName*
 * segment     := id(8) baseOffset(8) lastOffset(8) records(8) bytes(8) minTimestamp(8) maxTimestamp(8)
 *                firstAppendMillis(8) lastAppendMillis(8) flags(1) indexes
 * indexes     := format logBytes(8) sealed(1) (suffix length(4) crc32c(4))*
 * point       := lastOffset(8) last? mark? transformed(1)
 * last, mark  := offset(8) timestamp(8) hash(8)
 * note        := kind firstOffset(8) lastOffset(8)
 * memo        := policy text
 * </pre>
 */
public final class ManifestEntryFormat {
    private static final int SNAPSHOT = 1;
    private static final int SEGMENT = 2;
    private static final int POINT = 3;

    private static final int SEALED = 1;
    private static final int ALL_TIMED = 2;

    private ManifestEntryFormat() {}

    static byte[] encode(ManifestEntry entry) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        if (entry instanceof ManifestEntry.Snapshot snapshot) {
            out.writeByte(SNAPSHOT);
            out.writeLong(snapshot.bootId());
            write(out, snapshot.state());
        } else if (entry instanceof ManifestEntry.Growth growth) {
            out.writeByte(SEGMENT);
            write(out, growth.segment());
        } else if (entry instanceof ManifestEntry.Synced synced) {
            out.writeByte(POINT);
            write(out, synced.point());
        }
        return bytes.toByteArray();
    }

    /** The entry, or null if the bytes make none. */
    static @Nullable ManifestEntry decode(byte[] bytes) {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        try {
            return switch (in.readByte()) {
                case SNAPSHOT -> new ManifestEntry.Snapshot(in.readLong(), readState(in));
                case SEGMENT -> new ManifestEntry.Growth(readSegment(in));
                case POINT -> new ManifestEntry.Synced(readPoint(in));
                default -> null;
            };
        } catch (IOException | IllegalArgumentException e) {
            return null;
        }
    }

    /** Writes a snapshot's fields from its segments on, which a bucket's catalog has too. */
    public static void write(DataOutput out, ManifestState state) throws IOException {
        writeAll(out, state.segments(), segment -> write(out, segment));
        out.writeLong(state.nextBase());
        write(out, state.point());
        writeAll(out, state.notes(), note -> {
            out.writeUTF(note.kind().name());
            out.writeLong(note.firstOffset());
            out.writeLong(note.lastOffset());
        });
        writeAll(out, state.memos().entrySet(), memo -> {
            out.writeUTF(memo.getKey());
            out.writeUTF(memo.getValue());
        });
        writeAll(out, state.obsolete(), out::writeUTF);
    }

    private static void write(DataOutput out, Segment segment) throws IOException {
        RangeStats span = segment.span();
        out.writeLong(segment.id());
        out.writeLong(span.baseOffset());
        out.writeLong(span.lastOffset());
        out.writeLong(span.recordCount());
        out.writeLong(span.sizeBytes());
        out.writeLong(span.minTimestamp());
        out.writeLong(span.maxTimestamp());
        out.writeLong(segment.firstAppendMillis());
        out.writeLong(segment.lastAppendMillis());
        out.writeByte((segment.sealed() ? SEALED : 0) | (span.allTimed() ? ALL_TIMED : 0));
        out.writeUTF(segment.indexes().format());
        out.writeLong(segment.indexes().logBytes());
        out.writeBoolean(segment.indexes().sealed());
        writeAll(out, segment.indexes().files(), part -> {
            out.writeUTF(part.suffix());
            out.writeInt(part.length());
            out.writeInt(part.checksum());
        });
    }

    private static void write(DataOutput out, RecoveryPoint point) throws IOException {
        out.writeLong(point.lastOffset());
        write(out, point.last());
        write(out, point.mark());
        out.writeBoolean(point.transformed());
    }

    private static void write(DataOutput out, @Nullable RecordFingerprint record) throws IOException {
        out.writeBoolean(record != null);
        if (record != null) {
            out.writeLong(record.offset());
            out.writeLong(record.timestamp());
            out.writeLong(record.hash());
        }
    }

    /** Reads those fields, and throws an {@link IllegalArgumentException} if they make no sense. */
    public static ManifestState readState(DataInput in) throws IOException {
        List<Segment> segments = readAll(in, () -> readSegment(in));
        long nextBase = in.readLong();
        long lastOffset = -1;
        for (Segment segment : segments) {
            require(segment.baseOffset() > lastOffset);
            lastOffset = segment.lastOffset();
        }
        require(nextBase > lastOffset);
        RecoveryPoint point = readPoint(in);
        List<Note> notes =
                readAll(in, () -> new ManifestNote(Note.Kind.valueOf(in.readUTF()), in.readLong(), in.readLong()));
        Map<String, String> memos = new TreeMap<>();
        readAll(in, () -> Map.entry(in.readUTF(), in.readUTF()))
                .forEach(memo -> memos.put(memo.getKey(), memo.getValue()));
        List<String> obsolete = readAll(in, in::readUTF);
        obsolete.forEach(name -> require(SegmentFileNames.parse(name).isPresent()));
        return new ManifestState(segments, nextBase, point, notes, memos, obsolete);
    }

    private static Segment readSegment(DataInput in) throws IOException {
        long id = in.readLong();
        long baseOffset = in.readLong();
        long lastOffset = in.readLong();
        long records = in.readLong();
        long bytes = in.readLong();
        long minTimestamp = in.readLong();
        long maxTimestamp = in.readLong();
        long firstAppendMillis = in.readLong();
        long lastAppendMillis = in.readLong();
        int flags = in.readByte();
        RangeStats span = new RangeStats(
                baseOffset, lastOffset, records, bytes, minTimestamp, maxTimestamp, (flags & ALL_TIMED) != 0);
        require(span.baseOffset() >= 0 && span.lastOffset() >= span.baseOffset());
        require(span.lastOffset() <= RecordLimits.MAX_OFFSET);
        require(span.sizeBytes() > 0 && span.sizeBytes() <= Integer.MAX_VALUE);
        return new Segment(id, span, firstAppendMillis, lastAppendMillis, (flags & SEALED) != 0, readIndexes(in, span));
    }

    private static IndexMetadata readIndexes(DataInput in, RangeStats log) throws IOException {
        // Thousands of segments repeat the same few names.
        IndexMetadata indexes =
                new IndexMetadata(in.readUTF().intern(), in.readLong(), in.readBoolean(), readAll(in, () -> {
                    IndexMetadata.Part part =
                            new IndexMetadata.Part(in.readUTF().intern(), in.readInt(), in.readInt());
                    require(part.length() >= 0 && SegmentFileNames.isIndexSuffix(part.suffix()));
                    return part;
                }));
        require(indexes.logBytes() >= 0 && indexes.logBytes() <= log.sizeBytes());
        return indexes;
    }

    private static RecoveryPoint readPoint(DataInput in) throws IOException {
        RecoveryPoint point = new RecoveryPoint(in.readLong(), readRecord(in), readRecord(in), in.readBoolean());
        require(point.lastOffset() >= -1 && point.lastOffset() <= RecordLimits.MAX_OFFSET);
        return point;
    }

    private static @Nullable RecordFingerprint readRecord(DataInput in) throws IOException {
        return in.readBoolean() ? new RecordFingerprint(in.readLong(), in.readLong(), in.readLong()) : null;
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException("The entry makes no sense.");
        }
    }

    /** Writes a list. */
    public static <T> void writeAll(DataOutput out, Collection<T> items, Writer<T> writer) throws IOException {
        out.writeInt(items.size());
        for (T item : items) {
            writer.write(item);
        }
    }

    /** Reads a list. */
    public static <T> List<T> readAll(DataInput in, IoCallable<T> reader) throws IOException {
        List<T> items = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            items.add(reader.call());
        }
        return List.copyOf(items);
    }

    /** Writes one item of a list. */
    public interface Writer<T> {
        void write(T item) throws IOException;
    }
}
