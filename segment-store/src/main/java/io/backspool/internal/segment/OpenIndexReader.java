package io.backspool.internal.segment;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.config.InstalledProviders;
import io.backspool.internal.io.IoCallable;
import io.backspool.spi.IndexFormat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An index provider's open reader for one segment, or why it failed to open, as {@link SegmentCache} caches it. */
final class OpenIndexReader implements Closeable {
    private final String format;
    private @Nullable VerifiedIndexes files;
    private IndexFormat.@Nullable Reader reader;
    private String problem = "";

    private OpenIndexReader(String format) {
        this.format = format;
    }

    static OpenIndexReader open(SegmentSource source, Segment segment) throws IOException {
        OpenIndexReader index = new OpenIndexReader(segment.indexes().format());
        try {
            IndexFormat provider = InstalledProviders.indexFormat(index.format)
                    .orElseThrow(() -> new CorruptIndexException(
                            "The index format '" + index.format + "' of " + source.location() + " is not installed"));
            VerifiedIndexes files = VerifiedIndexes.open(source.location(), segment, source::openIndex);
            index.files = files;
            index.reader = index.ask(() -> requireNonNull(provider.reader(files), "reader() returned null"));
        } catch (CorruptIndexException e) {
            index.problem = String.valueOf(e.getMessage());
        } catch (AccessDeniedException e) {
            index.problem = e.getFile() + " may not be read";
        }
        return index;
    }

    long heapBytes() {
        return files == null ? 0 : files.heapBytes();
    }

    boolean isUsable() {
        return reader != null;
    }

    /** Runs a lookup in the provider. The caller holds a lease, so the files stay mapped until it returns. */
    <T> T lookUp(Function<IndexFormat.Reader, T> lookup) throws CorruptIndexException {
        IndexFormat.Reader usable = reader;
        if (usable == null) {
            throw new CorruptIndexException(problem);
        }
        return ask(() -> lookup.apply(usable));
    }

    private <T> T ask(IoCallable<T> provider) throws CorruptIndexException {
        try {
            return provider.call();
        } catch (Throwable e) {
            // The JVM reports a mapped file that was cut from outside as an InternalError.
            throw new CorruptIndexException("The index provider '" + format + "' failed: " + e);
        }
    }

    @Override
    public void close() throws IOException {
        if (files != null) {
            files.close();
        }
    }
}
