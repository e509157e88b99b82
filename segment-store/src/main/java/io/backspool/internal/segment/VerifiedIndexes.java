package io.backspool.internal.segment;

import io.backspool.internal.io.Closeables;
import io.backspool.internal.record.BufferBytes;
import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.CRC32C;

/** A segment's index files for a provider to read, at the manifest's lengths and with their checksums verified. */
final class VerifiedIndexes implements IndexFormat.Input, Closeable {
    private final long baseOffset;
    private final IndexMetadata indexes;
    private final List<IndexFile> files = new ArrayList<>();
    private final Map<String, ByteBuffer> buffers = new HashMap<>();
    private final Map<String, BufferBytes> views = new HashMap<>();

    private VerifiedIndexes(long baseOffset, IndexMetadata indexes) {
        this.baseOffset = baseOffset;
        this.indexes = indexes;
    }

    /** The indexes of a segment that has none yet. */
    static VerifiedIndexes empty(long baseOffset, Set<String> suffixes) {
        VerifiedIndexes empty = new VerifiedIndexes(baseOffset, IndexMetadata.NONE);
        suffixes.forEach(suffix -> empty.views.put(suffix, new BufferBytes()));
        return empty;
    }

    /** Maps every file in a directory, or says what is wrong with one. */
    static VerifiedIndexes open(GenerationDirectory directory, Segment segment)
            throws IOException, CorruptIndexException {
        return open(directory, segment, directory::openIndex);
    }

    interface Opener {
        IndexFile open(Segment segment, String suffix) throws IOException;
    }

    /** The same, from wherever a {@link SegmentSource} has them. */
    static VerifiedIndexes open(LogLocation location, Segment segment, Opener opener)
            throws IOException, CorruptIndexException {
        VerifiedIndexes opened = new VerifiedIndexes(segment.baseOffset(), segment.indexes());
        try {
            for (IndexMetadata.Part part : segment.indexes().files()) {
                Path name = location.index(segment, part.suffix());
                try {
                    opened.add(name, opener.open(segment, part.suffix()), part);
                } catch (NoSuchFileException e) {
                    throw new CorruptIndexException(name + " is missing");
                } catch (EOFException e) {
                    throw new CorruptIndexException(name + " is too short");
                }
            }
            return opened;
        } catch (IOException | CorruptIndexException | RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    private void add(Path name, IndexFile file, IndexMetadata.Part part) throws IOException, CorruptIndexException {
        files.add(file);
        ByteBuffer bytes = file.read(0, part.length());
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        if ((int) crc.getValue() != part.checksum()) {
            throw new CorruptIndexException(name + " fails its checksum");
        }
        buffers.put(part.suffix(), bytes);
        views.put(part.suffix(), new BufferBytes().show(bytes, bytes.position(), part.length()));
    }

    long heapBytes() {
        return files.stream().mapToLong(IndexFile::heapBytes).sum();
    }

    /** The bytes of one file, for the store's own use until {@link #close}. */
    ByteBuffer bytes(String suffix) {
        return buffers.getOrDefault(suffix, ByteBuffer.allocate(0)).duplicate();
    }

    @Override
    public long baseOffset() {
        return baseOffset;
    }

    @Override
    public long logBytes() {
        return indexes.logBytes();
    }

    @Override
    public boolean sealed() {
        return indexes.sealed();
    }

    @Override
    public Bytes read(String suffix) throws IOException {
        Bytes bytes = views.get(suffix);
        if (bytes == null) {
            throw new IOException("The suffix " + suffix + " is not among " + new TreeSet<>(views.keySet()));
        }
        return bytes;
    }

    @Override
    public void close() throws IOException {
        views.values().forEach(BufferBytes::clear);
        buffers.clear();
        List<IndexFile> open = List.copyOf(files);
        files.clear();
        Closeables.closeAll(open);
    }
}
