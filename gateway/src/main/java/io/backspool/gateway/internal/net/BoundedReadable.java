package io.backspool.gateway.internal.net;

import io.backspool.text.internal.HumanFormat;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.apache.kafka.common.protocol.ByteBufferAccessor;

/**
 * The bytes of a request, for Kafka's parser. It limits the fields as well, since two bytes of a list can become a hundred
 * on the heap, and as many again in the response.
 */
final class BoundedReadable extends ByteBufferAccessor {
    /** Enough for a fetch of 30,000 partitions. */
    private static final int MAX_FIELDS = 250_000;

    private static final int FIELDS_PER_STRING = 4;

    /** A name that one client gives may go into the responses of others, with a suffix, where 32,767 bytes fit. */
    private static final int MAX_STRING_BYTES = 32_000;

    private int fields;

    BoundedReadable(byte[] frame) {
        super(ByteBuffer.wrap(frame));
    }

    private void count(int more) {
        fields += more;
        if (fields > MAX_FIELDS) {
            throw new BadRequestException(
                    "fields",
                    "its request has more than " + HumanFormat.number(MAX_FIELDS)
                            + " fields. Ask for fewer topics or partitions at once.");
        }
    }

    @Override
    public byte readByte() {
        count(1);
        return super.readByte();
    }

    @Override
    public short readShort() {
        count(1);
        return super.readShort();
    }

    @Override
    public int readInt() {
        count(1);
        return super.readInt();
    }

    @Override
    public long readLong() {
        count(1);
        return super.readLong();
    }

    @Override
    public int readUnsignedVarint() {
        count(1);
        return super.readUnsignedVarint();
    }

    @Override
    public byte[] readArray(int length) {
        count(FIELDS_PER_STRING);
        return super.readArray(length);
    }

    @Override
    public String readString(int length) {
        String text = super.readString(length);
        // A byte that is not UTF-8 comes back as three.
        if (length > MAX_STRING_BYTES / 3 && text.getBytes(StandardCharsets.UTF_8).length > MAX_STRING_BYTES) {
            throw new BadRequestException(
                    "string",
                    "its request has a string of more than " + HumanFormat.number(MAX_STRING_BYTES) + " bytes.");
        }
        return text;
    }

    @Override
    public ByteBuffer readByteBuffer(int length) {
        count(FIELDS_PER_STRING);
        return super.readByteBuffer(length);
    }
}
