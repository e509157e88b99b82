package io.backspool.internal.segment;

import io.backspool.internal.io.AppendFiles;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Appends to an index file for a provider. Its calls only fill a buffer, so what they throw is its own fault. */
final class IndexAppender implements IndexFormat.Appender {
    private static final int MAX_BUFFERED_BYTES = 64 << 20;

    private final String suffix;
    private final AppendFiles.Tail file;
    private final CRC32C crc = new CRC32C();
    private ByteBuffer buffer = ByteBuffer.allocate(64);

    /** Continues a file that holds these bytes. */
    IndexAppender(String suffix, AppendFiles.Tail file, ByteBuffer contents) {
        this.suffix = suffix;
        this.file = file;
        crc.update(contents);
    }

    @Override
    public void putInt(int value) {
        room(Integer.BYTES).putInt(value);
    }

    @Override
    public void putLong(long value) {
        room(Long.BYTES).putLong(value);
    }

    @Override
    public void put(byte[] source, int offset, int length) {
        room(length).put(source, offset, length);
    }

    private ByteBuffer room(int bytes) {
        if (bytes > buffer.remaining()) {
            if (bytes > MAX_BUFFERED_BYTES - buffer.position()) {
                throw new IllegalStateException("more than 64 MiB were appended to " + suffix + " at once");
            }
            buffer = ByteBuffer.allocate(2 * (buffer.position() + bytes)).put(buffer.flip());
        }
        return buffer;
    }

    String suffix() {
        return suffix;
    }

    int buffered() {
        return buffer.position();
    }

    long length() {
        return file.length() + buffered();
    }

    /** Writes what is buffered, and describes the file. */
    IndexMetadata.Part flush() throws IOException {
        crc.update(buffer.array(), 0, buffer.position());
        file.append(buffer.flip());
        buffer.clear();
        return new IndexMetadata.Part(suffix, Math.toIntExact(file.length()), (int) crc.getValue());
    }

    AppendFiles.Tail file() {
        return file;
    }
}
