package io.backspool.internal.record;

import io.backspool.internal.io.NativeLibraries;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.zip.DataFormatException;

/**
 * Compresses and decompresses the records of batches, for one thread. A codec is set up on first use, so its native
 * library is loaded only if the data calls for it, and is then reused until {@link #close}.
 *
 * <p>Both directions read what remains of {@code source}, a heap or direct buffer whose position may be moved. They
 * write from index 0 of {@code target}, a heap buffer, or of a larger one if that may be too small, and return the one
 * they used, ready to be read.
 */
final class BatchCompressor implements AutoCloseable {
    /** A larger copy is not kept, so that one huge record does not pin its size in memory. */
    private static final int MAX_KEPT_COPY_BYTES = 1024 * 1024;

    private final Map<Compression, Codec> codecs = new EnumMap<>(Compression.class);
    private ByteBuffer keptCopy = ByteBuffer.allocate(0);
    private IntConsumer growth = bytes -> {};

    void beforeGrowth(IntConsumer listener) {
        growth = listener;
    }

    ByteBuffer compress(Compression compression, ByteBuffer source, ByteBuffer target) throws IOException {
        Codec codec = codecs.computeIfAbsent(compression, BatchCompressor::create);
        int worstCase = codec.maxCompressedBytes(source.remaining());
        ByteBuffer used = target.capacity() >= worstCase ? target.clear() : ByteBuffer.allocate(worstCase);
        codec.compress(onHeap(source), used);
        return used.flip();
    }

    /** Fails if the source is malformed or expands to more than {@code maxBytes}, and never allocates more for it. */
    ByteBuffer decompress(Compression compression, ByteBuffer source, ByteBuffer target, int maxBytes)
            throws DataFormatException {
        DecompressionBuffer output = new DecompressionBuffer(target, maxBytes, growth);
        try {
            codecs.computeIfAbsent(compression, BatchCompressor::create).decompress(onHeap(source), output);
        } catch (BufferUnderflowException e) {
            throw new DataFormatException("the " + compression.name().toLowerCase(Locale.ROOT) + " data ends early");
        }
        return output.result();
    }

    @Override
    public void close() {
        codecs.values().forEach(Codec::close);
        codecs.clear();
    }

    private static Codec create(Compression compression) {
        NativeLibraries.load(compression.name().toLowerCase(Locale.ROOT));
        return switch (compression) {
            case GZIP -> new GzipCodec();
            case SNAPPY -> new SnappyCodec();
            case LZ4 -> new Lz4Codec();
            case ZSTD -> new ZstdCodec();
            case NONE -> throw new IllegalArgumentException("Uncompressed records need no codec");
        };
    }

    /** The libraries all work from array to array, and copying a batch costs little beside compressing it. */
    private ByteBuffer onHeap(ByteBuffer source) {
        if (source.hasArray()) {
            return source;
        }
        int bytes = source.remaining();
        if (bytes > MAX_KEPT_COPY_BYTES) {
            return ByteBuffer.allocate(bytes).put(source).flip();
        }
        if (bytes > keptCopy.capacity()) {
            keptCopy = ByteBuffer.allocate(Math.min(2 * bytes, MAX_KEPT_COPY_BYTES));
        }
        return keptCopy.clear().put(source).flip();
    }
}
