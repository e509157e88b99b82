package io.backspool.spi.testkit;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A segment's index files in memory. */
public final class MemoryIndexFiles {
    /** The segment's base offset. It does not fit an int. */
    public static final long BASE_OFFSET = 5_000_000_000L;

    private final Map<String, ByteArrayOutputStream> files = new TreeMap<>();
    private final List<Long> bytesRead = Collections.synchronizedList(new ArrayList<>());

    /** Files that are all empty. */
    public MemoryIndexFiles() {}

    /** The files that a format writes for a log. */
    public static MemoryIndexFiles of(IndexFormat format, List<? extends BatchInfo> log, boolean seal)
            throws IOException {
        MemoryIndexFiles files = new MemoryIndexFiles();
        IndexFormat.Writer writer = format.writer(files.snapshot(0, false));
        for (BatchInfo batch : log) {
            writer.append(batch);
        }
        if (seal) {
            writer.seal();
        }
        return files;
    }

    /** The contents of a file. */
    public byte[] get(String suffix) {
        return file(suffix).toByteArray();
    }

    /** Replaces the contents of a file. */
    public void set(String suffix, byte[] contents) {
        file(suffix).reset();
        file(suffix).writeBytes(contents);
    }

    /** The position of every read so far, in any file. */
    public List<Long> reads() {
        return bytesRead;
    }

    /** The files as they are now, for a reader or a writer. */
    public IndexFormat.Output snapshot(long logBytes, boolean sealed) {
        Map<String, byte[]> contents = new HashMap<>();
        files.forEach((suffix, file) -> contents.put(suffix, file.toByteArray()));
        return new Snapshot(this, contents, BASE_OFFSET, logBytes, sealed);
    }

    /** The suffixes of the files that were opened to be written. */
    Set<String> suffixes() {
        return files.keySet();
    }

    private ByteArrayOutputStream file(String suffix) {
        return files.computeIfAbsent(suffix, unused -> new ByteArrayOutputStream());
    }

    private record Snapshot(
            MemoryIndexFiles owner, Map<String, byte[]> contents, long baseOffset, long logBytes, boolean sealed)
            implements IndexFormat.Output {
        @Override
        public Bytes read(String suffix) {
            return new MemoryBytes(contents.getOrDefault(suffix, new byte[0]), owner.bytesRead::add);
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
}
