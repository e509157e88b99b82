package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoCallable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Caches a value that is derived from a directory's listing, until the directory changes. Thread-safe. */
final class DirectoryCache<T> {
    private record Stamped<T>(long stamp, T value) {}

    private final Disk disk;
    private final Path directory;
    private volatile @Nullable Stamped<T> last;

    DirectoryCache(Disk disk, Path directory) {
        this.disk = disk;
        this.directory = directory;
    }

    /** The value, which is worked out again unless the directory is known to be as it was. */
    T get(IoCallable<T> work) throws IOException {
        long stamp = disk.stamp(directory);
        Stamped<T> known = last;
        if (known == null || stamp == Disk.NO_STAMP || known.stamp() != stamp) {
            known = new Stamped<>(stamp, work.call());
            last = known;
        }
        return known.value();
    }
}
