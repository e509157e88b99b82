package io.backspool.internal.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import org.xerial.snappy.Snappy;

/**
 * Snappy. Java producers frame it as snappy-java does, and so does this; librdkafka writes one bare block.
 *
 * <pre>
 * data   = stream+ | block                                              big-endian
 * stream = 82 "SNAPPY" 00, version(4), compatible version(4), (length(4), block)*
 * </pre>
 */
@SuppressWarnings("ByteBufferBackingArray") // Codec.arrayIndex adds the offset.
final class SnappyCodec implements Codec {
    private static final long MAGIC = 0x82534e4150505900L;
    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 16;
    private static final int BLOCK_BYTES = 32 * 1024;

    private final int maxBlockOverhead = Integer.BYTES + Snappy.maxCompressedLength(BLOCK_BYTES) - BLOCK_BYTES;

    @Override
    public int maxCompressedBytes(int bytes) {
        return HEADER_BYTES + bytes + (bytes / BLOCK_BYTES + 1) * maxBlockOverhead;
    }

    @Override
    public void compress(ByteBuffer source, ByteBuffer target) throws IOException {
        target.putLong(MAGIC).putInt(VERSION).putInt(VERSION);
        while (source.hasRemaining()) {
            int bytes = Math.min(source.remaining(), BLOCK_BYTES);
            int blockStart = Codec.arrayIndex(target) + Integer.BYTES;
            int length = Snappy.compress(source.array(), Codec.arrayIndex(source), bytes, target.array(), blockStart);
            Codec.skip(source, bytes);
            Codec.skip(target.putInt(length), length);
        }
    }

    @Override
    public void decompress(ByteBuffer source, DecompressionBuffer target) throws DataFormatException {
        if (!atHeader(source)) {
            readBlock(source, source.remaining(), target);
        }
        while (source.hasRemaining()) {
            if (atHeader(source)) {
                Codec.skip(source, HEADER_BYTES);
            } else {
                readBlock(source, source.getInt(), target);
            }
        }
    }

    private static boolean atHeader(ByteBuffer source) {
        return source.remaining() >= Long.BYTES && source.getLong(source.position()) == MAGIC;
    }

    private static void readBlock(ByteBuffer source, int length, DecompressionBuffer target)
            throws DataFormatException {
        Codec.require(source, length);
        int start = Codec.arrayIndex(source);
        try {
            // The library refuses a claim that so few bytes could not fulfil.
            target.reserve(Integer.toUnsignedLong(Snappy.uncompressedLength(source.array(), start, length)));
            target.advance(Snappy.uncompress(source.array(), start, length, target.array(), target.end()));
        } catch (IOException e) {
            throw new DataFormatException("a snappy block is malformed: " + e.getMessage());
        }
        Codec.skip(source, length);
    }
}
