package io.backspool.internal.record;

import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * The LZ4 frame format with independent blocks, which is all of it that Kafka accepts.
 *
 * <pre>
 * frame = 04 22 4d 18, flags(1), block size(1), [content size(8)], header checksum(1),      little-endian
 *         block*, 0(4), [content checksum(4)]
 * block = length(4; the top bit means "stored as it is"), bytes, [checksum(4)]
 * </pre>
 */
@SuppressWarnings("ByteBufferBackingArray") // Codec.arrayIndex adds the offset.
final class Lz4Codec implements Codec {
    private static final int MAGIC = 0x04224d18;
    private static final byte[] HEADER = {0x04, 0x22, 0x4d, 0x18, 0x60, 0x40, (byte) 0x82};
    private static final int BLOCK_BYTES = 64 * 1024;
    private static final int STORED = 0x8000_0000;

    /** Version 1, independent blocks and no dictionary. */
    private static final int REQUIRED_FLAGS = 0x60;

    private static final int HAS_CONTENT_CHECKSUM = 0x04;
    private static final int HAS_CONTENT_SIZE = 0x08;
    private static final int HAS_BLOCK_CHECKSUMS = 0x10;
    private static final int OPTIONAL_FLAGS = HAS_CONTENT_CHECKSUM | HAS_CONTENT_SIZE | HAS_BLOCK_CHECKSUMS;

    private final LZ4Compressor compressor = LZ4Factory.fastestInstance().fastCompressor();
    private final LZ4SafeDecompressor decompressor =
            LZ4Factory.fastestInstance().safeDecompressor();
    private final XXHash32 hash = XXHashFactory.fastestInstance().hash32();

    @Override
    public int maxCompressedBytes(int bytes) {
        int lengthFields = bytes / BLOCK_BYTES + 2;
        return HEADER.length + lengthFields * Integer.BYTES + compressor.maxCompressedLength(bytes);
    }

    @Override
    public void compress(ByteBuffer source, ByteBuffer target) {
        target.put(HEADER);
        while (source.hasRemaining()) {
            int bytes = Math.min(source.remaining(), BLOCK_BYTES);
            int from = Codec.arrayIndex(source);
            int to = Codec.arrayIndex(target) + Integer.BYTES;
            int room = target.remaining() - Integer.BYTES;
            int length = compressor.compress(source.array(), from, bytes, target.array(), to, room);
            if (length < bytes) {
                Codec.skip(target.putInt(Integer.reverseBytes(length)), length);
            } else {
                target.putInt(Integer.reverseBytes(bytes | STORED)).put(source.array(), from, bytes);
            }
            Codec.skip(source, bytes);
        }
        target.putInt(0);
    }

    @Override
    public void decompress(ByteBuffer source, DecompressionBuffer target) throws DataFormatException {
        if (source.getInt() != MAGIC) {
            throw new DataFormatException("the data does not start with an lz4 frame");
        }
        int descriptor = Codec.arrayIndex(source);
        int flags = Byte.toUnsignedInt(source.get());
        int sizeCode = Byte.toUnsignedInt(source.get()) >> 4;
        if ((flags & ~OPTIONAL_FLAGS) != REQUIRED_FLAGS || sizeCode < 4 || sizeCode > 7) {
            throw new DataFormatException("the lz4 frame has options that Kafka does not allow");
        }
        if ((flags & HAS_CONTENT_SIZE) != 0) {
            Codec.skip(source, Long.BYTES);
        }
        int headerHash = hash.hash(source.array(), descriptor, Codec.arrayIndex(source) - descriptor, 0);
        if (source.get() != (byte) (headerHash >> 8)) {
            throw new DataFormatException("the lz4 header does not match its checksum");
        }
        readBlocks(source, 1 << (8 + 2 * sizeCode), (flags & HAS_BLOCK_CHECKSUMS) != 0, target);
        if ((flags & HAS_CONTENT_CHECKSUM) != 0) {
            // Kafka does not check this one, so a log may hold a wrong one. The batch's own CRC covers the frame.
            Codec.skip(source, Integer.BYTES);
        }
    }

    private void readBlocks(ByteBuffer source, int maxBlockBytes, boolean checksums, DecompressionBuffer target)
            throws DataFormatException {
        while (true) {
            int field = Integer.reverseBytes(source.getInt());
            int length = field & ~STORED;
            if (length == 0) {
                return;
            }
            int start = Codec.arrayIndex(source);
            Codec.skip(source, length);
            if (checksums && Integer.reverseBytes(source.getInt()) != hash.hash(source.array(), start, length, 0)) {
                throw new DataFormatException("an lz4 block does not match its checksum");
            }
            if ((field & STORED) == 0) {
                expand(source.array(), start, length, maxBlockBytes, target);
            } else {
                target.reserve(length);
                System.arraycopy(source.array(), start, target.array(), target.end(), length);
                target.advance(length);
            }
        }
    }

    private void expand(byte[] block, int start, int length, int maxBlockBytes, DecompressionBuffer target)
            throws DataFormatException {
        while (true) {
            int room = Math.min(target.room(), maxBlockBytes);
            try {
                target.advance(decompressor.decompress(block, start, length, target.array(), target.end(), room));
                return;
            } catch (LZ4Exception e) {
                // A block does not state its size, and lack of room fails in the same way as damage.
                if (room == maxBlockBytes) {
                    throw new DataFormatException("an lz4 block is malformed: " + e.getMessage());
                }
                target.grow();
            }
        }
    }
}
