package io.backspool.gateway.internal.net;

import io.backspool.gateway.internal.net.ResponsePart.InFile;
import io.backspool.gateway.internal.net.ResponsePart.InMemory;
import io.backspool.gateway.internal.protocol.FileBatches;
import io.backspool.gateway.internal.protocol.Lease;
import io.netty.util.ReferenceCounted;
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
import org.apache.kafka.common.record.internal.BaseRecords;
import org.jspecify.annotations.Nullable;

/** An encoded response that a connection sends piece by piece. Records stay in their buffer or their file. */
final class Response {
    /** Heap and TLS cost a copy of each piece, which a client that does not read would leave with the gateway. */
    private static final int COPIED_PIECE_BYTES = 32 << 10;

    private static final int DIRECT_PIECE_BYTES = 512 << 10;

    private final Deque<ResponsePart> unsent;
    private final int heapBytes;
    private final @Nullable Lease lease;

    private Response(Deque<ResponsePart> unsent, int heapBytes, @Nullable Lease lease) {
        this.unsent = unsent;
        this.heapBytes = heapBytes;
        this.lease = lease;
    }

    /** A frame of no bytes, with which the first version of SASL accepts a login. */
    static Response empty() {
        ResponsePart length = new InMemory(ByteBuffer.allocate(Integer.BYTES));
        return new Response(new ArrayDeque<>(List.of(length)), Integer.BYTES, null);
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

    /** The buffers and ranges of files to write next, or none at the end. */
    List<ReferenceCounted> nextPiece(boolean tls) {
        List<ReferenceCounted> piece = new ArrayList<>();
        int copied = COPIED_PIECE_BYTES;
        int direct = DIRECT_PIECE_BYTES;
        while (!unsent.isEmpty() && copied > 0 && direct > 0) {
            ResponsePart part = unsent.removeFirst();
            boolean isCopied = tls || part.isOnHeap();
            int length = Math.min(part.size(), isCopied ? copied : direct);
            piece.add(part.first(length));
            if (length < part.size()) {
                unsent.addFirst(part.after(length));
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

    /** Writes fields to the heap, and puts records between them without a copy. */
    private static final class SplicingWritable extends ByteBufferAccessor {
        private final Deque<ResponsePart> parts = new ArrayDeque<>();
        private int cutAt;

        SplicingWritable(int fieldBytes) {
            super(ByteBuffer.allocate(fieldBytes));
        }

        @Override
        public void writeByteBuffer(ByteBuffer bytes) {
            if (bytes.hasRemaining()) {
                cut();
                parts.add(new InMemory(bytes.slice()));
            }
        }

        @Override
        public void writeRecords(BaseRecords records) {
            if (records instanceof FileBatches batches) {
                cut();
                parts.add(new InFile(batches.file(), batches.position(), batches.sizeInBytes()));
            } else {
                super.writeRecords(records);
            }
        }

        void cut() {
            int end = buffer().position();
            if (end > cutAt) {
                parts.add(new InMemory(buffer().slice(cutAt, end - cutAt)));
                cutAt = end;
            }
        }
    }
}
