package io.backspool.internal.segment;

import io.backspool.internal.batch.BadBatchException;
import io.backspool.internal.disk.AppendFiles;
import io.backspool.internal.disk.Closeables;
import io.backspool.internal.settings.ProviderException;
import io.backspool.internal.settings.Providers;
import io.backspool.spi.IndexFormat;
import java.io.IOException;

/** Checks a segment's indexes, and builds new ones from its log. */
public final class Indexing {
    private Indexing() {}

    /** Whether a provider can read the indexes, and each file has just the length that the manifest names. */
    public static boolean areInPlace(LogDirectory directory, Segment segment) throws IOException {
        for (IndexSet.Part part : segment.indexes().files()) {
            if (directory.disk().size(directory.file(segment.baseOffset(), part.suffix())) != part.length()) {
                return false;
            }
        }
        return Providers.indexFormat(segment.indexes().format()).isPresent();
    }

    /** Whether the indexes are in place and match their checksums. This reads them all. */
    public static boolean areSound(LogDirectory directory, Segment segment) throws IOException {
        if (!areInPlace(directory, segment)) {
            return false;
        }
        try {
            MappedIndexes.open(directory, segment).close();
            return true;
        } catch (BadIndexException e) {
            return false;
        }
    }

    /**
     * Writes and syncs indexes under staged names, and returns the segment with a new ID. Of an unfinished index, the
     * part that the manifest vouches for is copied. Nothing is cut, because a reader may have the old files mapped.
     *
     * @throws BadBatchException if the log is damaged; no file is left then
     */
    public static Segment rebuild(AppendFiles files, LogDirectory directory, Segment segment, IndexFormat format)
            throws IOException, BadBatchException {
        Segment staged = segment.withNewId();
        IndexWriter.Opener copy = (suffix, contents) -> {
            AppendFiles.Tail file = files.create(directory.staged(staged, suffix));
            try {
                file.append(contents);
                return file;
            } catch (IOException e) {
                Closeables.closeAfter(e, file);
                throw e;
            }
        };
        try (IndexWriter writer = IndexWriter.open(format, soundPrefix(directory, segment, format), copy)) {
            writer.catchUp(directory, segment);
            if (segment.sealed()) {
                writer.seal();
            }
            ProviderException failure = writer.failure();
            if (failure != null) {
                throw failure;
            }
            IndexSet indexes = writer.flush();
            writer.sync();
            return staged.with(indexes);
        } catch (IOException | BadBatchException | RuntimeException e) {
            for (String suffix : IndexWriter.suffixes(format)) {
                Closeables.closeAfter(e, () -> directory.disk().delete(directory.staged(staged, suffix)));
            }
            throw e;
        }
    }

    private static MappedIndexes soundPrefix(LogDirectory directory, Segment segment, IndexFormat format)
            throws IOException {
        MappedIndexes none = MappedIndexes.empty(segment.baseOffset(), IndexWriter.suffixes(format));
        if (segment.indexes().sealed() || !segment.indexes().format().equals(format.name())) {
            return none;
        }
        try {
            return MappedIndexes.open(directory, segment);
        } catch (BadIndexException e) {
            return none;
        }
    }
}
