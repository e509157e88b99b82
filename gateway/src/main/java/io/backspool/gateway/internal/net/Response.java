package io.backspool.gateway.internal.net;

import io.backspool.gateway.internal.protocol.Lease;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageSizeAccumulator;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.jspecify.annotations.Nullable;

/** An encoded response that a connection sends piece by piece. Records stay in the buffer that they were read into. */
final class Response {
    /** Heap and TLS cost a copy of each piece, which a client that does not read would leave with the gateway. */
    private static final int COPIED_PIECE_BYTES = 32 << 10;

    private static final int DIRECT_PIECE_BYTES = 512 << 10;

    private final Deque<ByteBuffer> unsent;
    private final int heapBytes;
    private final @Nullable Lease lease;

    private Response(Deque<ByteBuffer> unsent, int heapBytes, @Nullable Lease lease) {
        this.unsent = unsent;
        this.heapBytes = heapBytes;
        this.lease = lease;
    }

    /** A frame of no bytes, with which the first version of SASL accepts a login. */
    static Response empty() {
        return new Response(new ArrayDeque<>(List.of(ByteBuffer.allocate(Integer.BYTES))), Integer.BYTES, null);
    }

    /** Takes over the body's lease, if it is one, even on failure. */
    static Response encode(ApiKeys key, short version, int correlationId, ApiMessage body) {
        Lease lease = body instanceof Lease held ? held : null;
        try {
            ResponseHeaderData header = new ResponseHeaderData().setCorrelationId(correlationId);
            short headerVersion = key.responseHeaderVersion(version);
            ObjectSerializationCache cache = new ObjectSerializationCache();
            MessageSizeAccumulator size = new MessageSizeAccumulator();
            header.addSize(size, cache, headerVersion);
            body.addSize(size, cache, version);

            SplicingWritable out = new SplicingWritable(Integer.BYTES + size.sizeExcludingZeroCopy());
            out.writeInt(size.totalSize());
            header.write(out, cache, headerVersion);
            body.write(out, cache, version);
            out.cut();
            return new Response(out.parts, lease == null ? size.totalSize() : size.sizeExcludingZeroCopy(), lease);
        } catch (RuntimeException | OutOfMemoryError e) {
            if (lease != null) {
                lease.release();
            }
            throw e;
        }
    }

    /** The buffers to write next, or none at the end. */
    List<ByteBuffer> nextPiece(boolean tls) {
        List<ByteBuffer> piece = new ArrayList<>();
        int copied = COPIED_PIECE_BYTES;
        int direct = DIRECT_PIECE_BYTES;
        while (!unsent.isEmpty() && copied > 0 && direct > 0) {
            ByteBuffer part = unsent.getFirst();
            boolean isCopied = tls || !part.isDirect();
            int length = Math.min(part.remaining(), isCopied ? copied : direct);
            piece.add(part.slice(part.position(), length));
            if (!part.position(part.position() + length).hasRemaining()) {
                unsent.removeFirst();
            }
            if (isCopied) {
                copied -= length;
            } else {
                direct -= length;
            }
        }
        return piece;
    }

    int heapBytes() {
        return heapBytes;
    }

    boolean holdsWantedMemory() {
        return lease != null && lease.isWanted();
    }

    /** Called once, when nothing reads its buffers any more. */
    void release() {
        if (lease != null) {
            lease.release();
        }
    }

    /** Writes fields to the heap, and puts the buffers of records between them without a copy. */
    private static final class SplicingWritable extends ByteBufferAccessor {
        private final Deque<ByteBuffer> parts = new ArrayDeque<>();
        private int cutAt;

        SplicingWritable(int fieldBytes) {
            super(ByteBuffer.allocate(fieldBytes));
        }

        @Override
        public void writeByteBuffer(ByteBuffer bytes) {
            if (bytes.hasRemaining()) {
                cut();
                parts.add(bytes.duplicate());
            }
        }

        void cut() {
            int end = buffer().position();
            if (end > cutAt) {
                parts.add(buffer().slice(cutAt, end - cutAt));
                cutAt = end;
            }
        }
    }
}
