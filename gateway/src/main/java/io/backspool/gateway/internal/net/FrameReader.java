package io.backspool.gateway.internal.net;

import io.backspool.text.internal.HumanFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts a connection's bytes into requests. Its memory grows with what arrives, and not with what a length announces. */
final class FrameReader {
    private static final int TLS_HANDSHAKE = 0x1603;
    private static final Set<String> HTTP_STARTS =
            Set.of("GET ", "HEAD", "POST", "PUT ", "DELE", "OPTI", "PATC", "CONN", "PRI ");

    private ByteBuf unread = Unpooled.EMPTY_BUFFER;

    void add(ByteBuf bytes) {
        if (unread.isReadable()) {
            unread.discardReadBytes().writeBytes(bytes);
        } else {
            unread = Unpooled.buffer(bytes.readableBytes()).writeBytes(bytes);
        }
    }

    /**
     * The next request without its length, or null if it is not all here.
     *
     * @throws BadRequestException if its length is not that of a request
     */
    byte @Nullable [] next(int maxBytes) {
        if (unread.readableBytes() < Integer.BYTES) {
            return null;
        }
        int length = unread.getInt(unread.readerIndex());
        if (length < 0 || length > maxBytes) {
            throw badLength(length, maxBytes);
        }
        if (unread.readableBytes() - Integer.BYTES < length) {
            return null;
        }
        byte[] frame = new byte[length];
        unread.skipBytes(Integer.BYTES).readBytes(frame);
        if (unread.readableBytes() < unread.capacity() / 4) {
            unread = Unpooled.copiedBuffer(unread);
        }
        return frame;
    }

    private BadRequestException badLength(int length, int maxBytes) {
        if (length >>> Short.SIZE == TLS_HANDSHAKE) {
            return new BadRequestException(
                    "tls", "it speaks TLS, and this port does not. Take SSL out of the client's security.protocol.");
        }
        if (HTTP_STARTS.contains(unread.toString(unread.readerIndex(), Integer.BYTES, StandardCharsets.ISO_8859_1))) {
            return new BadRequestException("http", "it speaks HTTP, and this port is for Kafka's clients.");
        }
        return new BadRequestException(
                "length",
                "it announced a request of " + HumanFormat.number(Integer.toUnsignedLong(length))
                        + " bytes, and the limit is " + HumanFormat.size(maxBytes)
                        + (maxBytes < Limits.REQUEST_BYTES ? " before a login." : "."));
    }

    int unreadBytes() {
        return unread.readableBytes();
    }

    int heapBytes() {
        return unread.capacity();
    }

    void clear() {
        unread = Unpooled.EMPTY_BUFFER;
    }
}
