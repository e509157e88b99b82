package io.backspool.internal.record;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Gzip (RFC 1952). The framing is done here because the JDK's gzip streams cannot reuse their native state.
 *
 * <pre>
 * data   = member+                                                      little-endian
 * member = 1f 8b 08, flags(1), ignored(6), optional fields, deflate stream, CRC-32(4), size(4)
 * </pre>
 */
@SuppressWarnings("ByteBufferBackingArray") // Codec.arrayIndex adds the offset.
final class GzipCodec implements Codec {
    private static final short MAGIC = 0x1f8b;
    private static final byte DEFLATE = 8;
    private static final byte[] HEADER = {0x1f, (byte) 0x8b, DEFLATE, 0, 0, 0, 0, 0, 0, (byte) 0xff};
    private static final int TRAILER_BYTES = 8;
    private static final int HAS_HEADER_CRC = 2;
    private static final int HAS_EXTRA = 4;
    private static final int HAS_NAME = 8;
    private static final int HAS_COMMENT = 16;

    private final CRC32 crc = new CRC32();
    private final byte[] probe = new byte[1];
    private @Nullable Deflater deflater;
    private @Nullable Inflater inflater;

    @Override
    public int maxCompressedBytes(int bytes) {
        // Above the bound of zlib and of its faster substitutes, which may spend nine bits on a byte.
        return HEADER.length + bytes + bytes / 7 + 64 + TRAILER_BYTES;
    }

    @Override
    public void compress(ByteBuffer source, ByteBuffer target) throws IOException {
        if (deflater == null) {
            deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
        }
        int size = source.remaining();
        int checksum = checksum(source.array(), Codec.arrayIndex(source), size);
        target.put(HEADER);
        deflater.reset();
        deflater.setInput(source);
        deflater.finish();
        while (!deflater.finished()) {
            deflater.deflate(target);
            if (target.remaining() < TRAILER_BYTES) {
                throw new IOException("gzip expanded " + size + " bytes beyond its worst case");
            }
        }
        target.putInt(Integer.reverseBytes(checksum)).putInt(Integer.reverseBytes(size));
    }

    @Override
    public void decompress(ByteBuffer source, DecompressionBuffer target) throws DataFormatException {
        // Like a Kafka consumer, this reads further members and ignores anything else that follows.
        do {
            skipHeader(source);
            int start = target.size();
            inflate(source, target);
            int size = target.size() - start;
            if (Integer.reverseBytes(source.getInt()) != checksum(target.array(), target.end() - size, size)
                    || Integer.reverseBytes(source.getInt()) != size) {
                throw new DataFormatException("the gzip data does not match its checksum or size");
            }
        } while (source.remaining() >= HEADER.length && source.getShort(source.position()) == MAGIC);
    }

    private static void skipHeader(ByteBuffer source) throws DataFormatException {
        if (source.getShort() != MAGIC || source.get() != DEFLATE) {
            throw new DataFormatException("the data does not start with a gzip header");
        }
        int flags = source.get();
        Codec.skip(source, 6);
        if ((flags & HAS_EXTRA) != 0) {
            Codec.skip(source, Short.toUnsignedInt(Short.reverseBytes(source.getShort())));
        }
        int strings = Integer.bitCount(flags & (HAS_NAME | HAS_COMMENT));
        while (strings > 0) {
            if (source.get() == 0) {
                strings--;
            }
        }
        if ((flags & HAS_HEADER_CRC) != 0) {
            Codec.skip(source, 2);
        }
    }

    private void inflate(ByteBuffer source, DecompressionBuffer target) throws DataFormatException {
        if (inflater == null) {
            inflater = new Inflater(true);
        }
        inflater.reset();
        inflater.setInput(source);
        while (!inflater.finished()) {
            int bytes;
            if (target.room() > 0) {
                bytes = inflater.inflate(target.array(), target.end(), target.room());
            } else {
                // A full target may be exactly large enough: only a further byte is a reason to grow.
                bytes = inflater.inflate(probe);
                if (bytes > 0) {
                    target.grow();
                    target.array()[target.end()] = probe[0];
                }
            }
            if (bytes == 0 && !inflater.finished()) {
                throw new BufferUnderflowException();
            }
            target.advance(bytes);
        }
    }

    private int checksum(byte[] array, int start, int bytes) {
        crc.reset();
        crc.update(array, start, bytes);
        return (int) crc.getValue();
    }

    @Override
    public void close() {
        if (deflater != null) {
            deflater.end();
        }
        if (inflater != null) {
            inflater.end();
        }
    }
}
