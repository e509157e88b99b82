package io.backspool.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.SmallFiles;
import io.backspool.model.BadInputException;
import io.backspool.model.NewerFormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The file that makes a directory a store, and names its format version. */
public final class StoreMarker {
    /** The file's name. */
    public static final String NAME = "backspool.properties";

    /** The version of a new store. */
    public static final int LOCAL_VERSION = 1;
    /** That of a store with a bucket. A release that knew none would delete records before their upload, and miss others. */
    public static final int BUCKET_VERSION = 2;

    private static final String KEY = "format.version=";
    private static final Pattern VERSION_LINE = Pattern.compile("(?m)^\\W*?format\\.version *= *([1-9]\\d{0,8})\\s*$");
    private static final int MAX_BYTES = 4096;

    private StoreMarker() {}

    /** Whether the directory has a marker. One that this release cannot accept is an error. */
    static boolean isIn(Disk disk, Path store) throws IOException {
        return version(disk, store) > 0;
    }

    /** The store's format version, or 0 if it has no marker. */
    public static int version(Disk disk, Path store) throws IOException {
        Path marker = store.resolve(NAME);
        if (disk.size(marker) == Disk.ABSENT) {
            return 0;
        }
        String text = new String(SmallFiles.read(disk, marker, MAX_BYTES), UTF_8).replaceAll("(?m)^[#!].*", "");
        Matcher version = VERSION_LINE.matcher(text);
        if (!version.find()) {
            throw new BadInputException(marker + " names no format version. " + advice());
        }
        if (Integer.parseInt(version.group(1)) > BUCKET_VERSION) {
            throw new NewerFormatException(store + " has format version " + version.group(1) + ", and this release of"
                    + " Backspool reads up to version " + BUCKET_VERSION + ". Use a newer release.");
        }
        return Integer.parseInt(version.group(1));
    }

    /** How to fix a marker that is lost or damaged. */
    static String advice() {
        return "If this release of Backspool wrote the store, put the line " + KEY + LOCAL_VERSION + " into " + NAME
                + ", or " + KEY + BUCKET_VERSION + " if it has had a remote.url."
                + " Do not do so for a checkpoint that failed: it is incomplete, so delete it and take another.";
    }

    /** Writes the marker whole or not at all. Several processes may do so at once. The caller syncs its name. */
    public static void write(Disk disk, Path store, int version) throws IOException {
        Path temp = store.resolve(NAME + "." + UUID.randomUUID());
        try {
            SmallFiles.create(disk, temp, UTF_8.encode(KEY + version + "\n"));
            disk.rename(temp, store.resolve(NAME));
        } catch (IOException e) {
            Closeables.closeAfter(e, () -> disk.delete(temp));
            throw e;
        }
    }
}
