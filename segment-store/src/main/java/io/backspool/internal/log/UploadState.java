package io.backspool.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.record.RecordContent;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * How far one generation of a store has been uploaded to one bucket. Its file is overwritten in place, which a full
 * disk allows, and is not fsynced: without it nothing counts as uploaded, and the next upload compares the records.
 *
 * <pre>
 * file := crc(4) version(1) catalogId(8) generation(4) catalogEnd(8) expiredBelow(8) safeBelow(8) durableBelow(8)
 *         lastHash(8) setAside(1) digest(8) uploadedMillis(8)
 * </pre>
 *
 * @param generation the catalog's number for it, or {@link #UNPLACED}
 * @param catalogEnd the offset after the last that the catalog had, by which an older catalog is noticed
 * @param expiredBelow retention has deleted the bucket's records below this offset
 * @param safeBelow the bucket has all of the store's records below this offset, unless they have expired there
 * @param durableBelow how many of those the store had fsynced; a crash may have replaced the others
 * @param lastHash that of the record just below {@code safeBelow}, if it was not durable
 * @param setAside whether the records from {@code safeBelow} on disagree with the bucket
 * @param digest of all that there was to upload, or 0 if the upload was not finished
 */
public record UploadState(
        long catalogId,
        int generation,
        long catalogEnd,
        long expiredBelow,
        long safeBelow,
        long durableBelow,
        long lastHash,
        boolean setAside,
        long digest,
        long uploadedMillis) {
    /** The number of a generation that has none in the catalog. */
    public static final int UNPLACED = -1;

    /** Nothing has been uploaded. */
    public static final UploadState NONE = new UploadState(0, UNPLACED, 0, 0, 0, 0, 0, false, 0, 0);

    private static final byte VERSION = 1;
    private static final int BYTES = 2 * Integer.BYTES + 2 + 8 * Long.BYTES;

    /** A short name for a URL, for the files that are kept for each. */
    public static String tag(String url) {
        return HexFormat.of().toHexDigits(RecordContent.hash(null, url.getBytes(UTF_8), List.of()));
    }

    private static Path path(GenerationDirectory directory, String url) {
        return directory.path().resolve("upload-" + tag(url));
    }

    /** A generation's state, which is {@link #NONE} if the file is missing, corrupt or of a later release. */
    public static UploadState read(GenerationDirectory directory, String url) throws IOException {
        byte[] file = SmallFiles.read(directory.disk(), path(directory, url), BYTES);
        if (file.length < BYTES || !SourceFile.isValid(file) || file[Integer.BYTES] != VERSION) {
            return NONE;
        }
        ByteBuffer in = ByteBuffer.wrap(file).position(Integer.BYTES + 1);
        return new UploadState(
                in.getLong(),
                in.getInt(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.get() != 0,
                in.getLong(),
                in.getLong());
    }

    /** Whether the upload did all that it could. */
    public boolean isFinished() {
        return digest != 0;
    }

    /** This state with only the records below an offset counted as uploaded. */
    public UploadState cutTo(long offset) {
        return new UploadState(
                catalogId, generation, catalogEnd, expiredBelow, offset, offset, 0, false, 0, uploadedMillis);
    }

    /** This state after retention in the bucket. */
    public UploadState expiredTo(long offset) {
        return new UploadState(
                catalogId,
                generation,
                catalogEnd,
                offset,
                safeBelow,
                durableBelow,
                lastHash,
                setAside,
                digest,
                uploadedMillis);
    }

    /** What to tell the user if the state is {@link #setAside}. */
    public String describeSetAside(GenerationDirectory directory, String url) {
        String what = generation == UNPLACED
                ? " has records of another life of the topic than those in " + url
                : String.format(Locale.ROOT, " has other records than %s from offset %,d on", url, safeBelow);
        return directory + what + ", so they are set aside: they stay in " + directory.store()
                + ", and are not uploaded. Keep them with `backspool checkpoint`, or give them up with `backspool drop`.";
    }

    /**
     * Gives the file its room on the disk, for a log that has just been recovered. If a crash has taken uploaded records,
     * those that come in their place must not count as uploaded.
     */
    static void recover(GenerationDirectory directory, String url, long endOffset) throws IOException {
        UploadState state = read(directory, url);
        if (state.safeBelow > endOffset) {
            state.cutTo(endOffset).write(directory, url);
        } else if (directory.disk().size(path(directory, url)) < BYTES) {
            NONE.write(directory, url);
        }
    }

    /** Saves it. */
    public void write(GenerationDirectory directory, String url) throws IOException {
        ByteBuffer out = ByteBuffer.allocate(BYTES).putInt(0).put(VERSION);
        out.putLong(catalogId).putInt(generation).putLong(catalogEnd).putLong(expiredBelow);
        out.putLong(safeBelow).putLong(durableBelow).putLong(lastHash);
        out.put((byte) (setAside ? 1 : 0)).putLong(digest).putLong(uploadedMillis);
        out.putInt(0, SourceFile.checksum(out.array())).flip();
        try (DiskFile file = open(directory.disk(), path(directory, url))) {
            file.writeAll(out, 0);
        }
    }

    private static DiskFile open(Disk disk, Path file) throws IOException {
        try {
            return disk.create(file);
        } catch (FileAlreadyExistsException e) {
            return disk.openToWrite(file);
        }
    }

    /**
     * The offset below which a generation's records may be deleted: any, unless its manifest or the deleter's own
     * settings name a bucket.
     */
    public static long deletableBelow(GenerationDirectory directory, Optional<String> url) throws IOException {
        return url.isEmpty() ? Long.MAX_VALUE : read(directory, url.get()).safeBelow();
    }
}
