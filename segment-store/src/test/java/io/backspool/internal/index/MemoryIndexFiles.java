package io.backspool.internal.index;

import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A segment's index files in memory. */
final class MemoryIndexFiles {
    static final long BASE_OFFSET = 5_000_000_000L;

    private final Map<String, ByteArrayOutputStream> files = new TreeMap<>();
    private final List<Long> bytesRead = new ArrayList<>();

    byte[] get(String suffix) {
        return file(suffix).toByteArray();
    }

    void set(String suffix, byte[] contents) {
        file(suffix).reset();
        file(suffix).writeBytes(contents);
    }

    /** The position of every read so far, in any file. */
    List<Long> reads() {
        return bytesRead;
    }

    IndexFormat.Output snapshot(long logBytes, boolean sealed) {
        Map<String, byte[]> contents = new HashMap<>();
        files.forEach((suffix, file) -> contents.put(suffix, file.toByteArray()));
        return new Snapshot(this, contents, BASE_OFFSET, logBytes, sealed);
    }

    private ByteArrayOutputStream file(String suffix) {
        return files.computeIfAbsent(suffix, unused -> new ByteArrayOutputStream());
    }

    private record Snapshot(
            MemoryIndexFiles owner, Map<String, byte[]> contents, long baseOffset, long logBytes, boolean sealed)
            implements IndexFormat.Output {
        @Override
        public Bytes read(String suffix) {
            return new Contents(ByteBuffer.wrap(contents.getOrDefault(suffix, new byte[0])), owner.bytesRead);
        }

        @Override
        public IndexFormat.Appender append(String suffix) {
            return new End(new DataOutputStream(owner.file(suffix)));
        }
    }

    private record End(DataOutputStream out) implements IndexFormat.Appender {
        @Override
        public void putInt(int value) throws IOException {
            out.writeInt(value);
        }

        @Override
        public void putLong(long value) throws IOException {
            out.writeLong(value);
        }

        @Override
        public void put(byte[] source, int offset, int length) throws IOException {
            out.write(source, offset, length);
        }
    }

    private record Contents(ByteBuffer buffer, List<Long> reads) implements Bytes {
        @Override
        public long length() {
            return buffer.limit();
        }

        @Override
        public byte getByte(long at) {
            return buffer.get(noted(at));
        }

        @Override
        public int getInt(long at) {
            return buffer.getInt(noted(at));
        }

        @Override
        public long getLong(long at) {
            return buffer.getLong(noted(at));
        }

        @Override
        public void copyTo(long at, byte[] target, int offset, int length) {
            buffer.get(noted(at), target, offset, length);
        }

        private int noted(long at) {
            reads.add(at);
            return Math.toIntExact(at);
        }
    }
}
