package io.backspool.internal.segment;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.disk.IoCall;
import io.backspool.internal.settings.Providers;
import io.backspool.spi.IndexFormat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A provider's reader on a segment's mapped indexes, or the reason why there is none. */
final class OpenIndex implements Closeable {
    private final String format;
    private @Nullable MappedIndexes files;
    private IndexFormat.@Nullable Reader reader;
    private String problem = "";

    private OpenIndex(String format) {
        this.format = format;
    }

    static OpenIndex open(LogDirectory directory, Segment segment) throws IOException {
        OpenIndex index = new OpenIndex(segment.indexes().format());
        try {
            IndexFormat provider = Providers.indexFormat(index.format)
                    .orElseThrow(() -> new BadIndexException(
                            "The index format '" + index.format + "' of " + directory + " is not installed"));
            MappedIndexes files = MappedIndexes.open(directory, segment);
            index.files = files;
            index.reader = index.ask(() -> requireNonNull(provider.reader(files), "reader() returned null"));
        } catch (BadIndexException e) {
            index.problem = String.valueOf(e.getMessage());
        } catch (AccessDeniedException e) {
            index.problem = e.getFile() + " may not be read";
        }
        return index;
    }

    boolean isUsable() {
        return reader != null;
    }

    /** Puts a question to the provider. The caller holds a lease, so the files stay mapped until it returns. */
    <T> T lookUp(Function<IndexFormat.Reader, T> question) throws BadIndexException {
        IndexFormat.Reader usable = reader;
        if (usable == null) {
            throw new BadIndexException(problem);
        }
        return ask(() -> question.apply(usable));
    }

    private <T> T ask(IoCall<T> provider) throws BadIndexException {
        try {
            return provider.call();
        } catch (Throwable e) {
            // The JVM reports a mapped file that was cut from outside as an InternalError.
            throw new BadIndexException("The index provider '" + format + "' failed: " + e);
        }
    }

    @Override
    public void close() {
        if (files != null) {
            files.close();
        }
    }
}
