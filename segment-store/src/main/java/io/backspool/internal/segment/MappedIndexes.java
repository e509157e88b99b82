package io.backspool.internal.segment;

import io.backspool.internal.io.MappedFile;
import io.backspool.internal.record.BufferBytes;
import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.CRC32C;

/** A segment's index files for a provider to read: mapped at the manifest's lengths, with checksums verified. */
final class MappedIndexes implements IndexFormat.Input, Closeable {
    private final long baseOffset;
    private final IndexMetadata indexes;
    private final Map<String, MappedFile> mappings = new HashMap<>();
    private final Map<String, BufferBytes> views = new HashMap<>();

    private MappedIndexes(long baseOffset, IndexMetadata indexes) {
        this.baseOffset = baseOffset;
        this.indexes = indexes;
    }

    /** The indexes of a segment that has none yet. */
    static MappedIndexes empty(long baseOffset, Set<String> suffixes) {
        MappedIndexes empty = new MappedIndexes(baseOffset, IndexMetadata.NONE);
        suffixes.forEach(suffix -> empty.views.put(suffix, new BufferBytes()));
        return empty;
    }

    /** Maps every file, or says what is wrong with one. */
    static MappedIndexes open(GenerationDirectory directory, Segment segment)
            throws IOException, CorruptIndexException {
        MappedIndexes mapped = new MappedIndexes(segment.baseOffset(), segment.indexes());
        try {
            for (IndexMetadata.Part part : segment.indexes().files()) {
                mapped.map(directory, segment, part);
            }
            return mapped;
        } catch (IOException | CorruptIndexException | RuntimeException e) {
            mapped.close();
            throw e;
        }
    }

    private void map(GenerationDirectory directory, Segment segment, IndexMetadata.Part part)
            throws IOException, CorruptIndexException {
        Path file = directory.file(baseOffset, part.suffix());
        MappedFile mapping;
        try {
            mapping = directory.map(segment, part);
        } catch (NoSuchFileException e) {
            throw new CorruptIndexException(file + " is missing");
        } catch (EOFException e) {
            throw new CorruptIndexException(file + " is too short");
        }
        mappings.put(part.suffix(), mapping);
        views.put(part.suffix(), new BufferBytes().show(mapping.bytes(), 0, part.length()));
        CRC32C crc = new CRC32C();
        crc.update(contents(part.suffix()));
        if ((int) crc.getValue() != part.checksum()) {
            throw new CorruptIndexException(file + " fails its checksum");
        }
    }

    /** The bytes of one file, for the store's own use until {@link #close}. */
    ByteBuffer contents(String suffix) {
        MappedFile mapping = mappings.get(suffix);
        return mapping == null
                ? ByteBuffer.allocate(0)
                : mapping.bytes().duplicate().rewind();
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
    public void close() {
        views.values().forEach(BufferBytes::clear);
        mappings.values().forEach(MappedFile::close);
        mappings.clear();
    }
}
