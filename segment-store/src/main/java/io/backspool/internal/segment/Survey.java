package io.backspool.internal.segment;

import io.backspool.internal.batch.BadBatchException;
import io.backspool.internal.batch.Extent;
import io.backspool.internal.batch.Fingerprint;
import io.backspool.internal.batch.Tally;
import io.backspool.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * What a log holds beyond what is known of it.
 *
 * @param segment the segment, grown by the sound batches that were found
 * @param last the last record that was found
 * @param fileBytes the length of the file, or {@link Disk#ABSENT}
 * @param damaged whether damage lies between sound batches
 */
public record Survey(Segment segment, @Nullable Fingerprint last, long fileBytes, boolean damaged) {
    /** Reads from the segment's known end up to the first bad batch. */
    public static Survey ofTail(LogDirectory directory, Segment known, long nowMillis) throws IOException {
        return of(directory, known, nowMillis, false);
    }

    /** Reads from the segment's known end to the end of the file, past any damage. */
    public static Survey pastDamage(LogDirectory directory, Segment known, long nowMillis) throws IOException {
        return of(directory, known, nowMillis, true);
    }

    private static Survey of(LogDirectory directory, Segment known, long nowMillis, boolean salvage)
            throws IOException {
        long fileBytes = directory.disk().size(directory.log(known));
        if (fileBytes <= known.logBytes()) {
            return new Survey(known, null, fileBytes, false);
        }
        Tally found = new Tally(known.extent());
        long end = known.logBytes();
        Fingerprint last = null;
        try (LogWalk walk =
                new LogWalk(directory, known, end, Math.min(fileBytes, Integer.MAX_VALUE), known.lastOffset() + 1)) {
            while (advance(walk, salvage) && walk.batch().lastOffset() - known.baseOffset() <= Integer.MAX_VALUE) {
                found.add(walk.batch());
                end = walk.batch().position() + walk.batch().sizeBytes();
                last = walk.lastRecord();
            }
        } catch (NoSuchFileException e) {
            return new Survey(known, null, Disk.ABSENT, false);
        }
        Segment grown = last == null ? known : known.grownTo(Extent.of(found).reaching(last.offset(), end), nowMillis);
        return new Survey(grown, last, fileBytes, end > found.sizeBytes());
    }

    private static boolean advance(LogWalk walk, boolean salvage) throws IOException {
        while (true) {
            try {
                return walk.next();
            } catch (BadBatchException e) {
                if (!salvage || !walk.skipDamage()) {
                    return false;
                }
            }
        }
    }

    /** Whether bytes that make no batch follow the last sound one. */
    public boolean endsBadly() {
        return fileBytes > segment.logBytes();
    }
}
