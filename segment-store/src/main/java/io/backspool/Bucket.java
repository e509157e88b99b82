package io.backspool;

import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.config.BucketPath;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.upload.BucketExpiry;
import io.backspool.internal.upload.StoreSync;
import io.backspool.model.BadInputException;
import io.backspool.model.Progress;
import io.backspool.model.Removal;
import io.backspool.model.SyncSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * An archive that a {@link io.backspool.spi.RemoteStorage} keeps, such as a prefix in S3. This is only its address: it
 * holds nothing open.
 *
 * <pre>{@code
 * Bucket bucket = Bucket.at("s3://backups/kafka");
 * bucket.sync(Path.of("/var/lib/backspool"));
 * try (Archive archive = Archive.open(bucket.path())) {
 *   archive.partitions().forEach(each -> System.out.println(each.topic() + " " + each.records()));
 * }
 * }</pre>
 */
public final class Bucket {
    private final BucketAddress address;
    private final StoreSettings settings;

    private Bucket(String url, Map<String, String> settings) {
        address = BucketAddress.parse(url, settings);
        this.settings = StoreSettings.parseUpload(address.url(), settings);
    }

    /**
     * The bucket at a URL, such as {@code s3://bucket/prefix} or {@code file:///mnt/backup}. No server is asked.
     *
     * @throws BadInputException if the URL is malformed, or no provider serves its scheme
     */
    public static Bucket at(String url) {
        return at(url, Map.of());
    }

    /**
     * The same, with its provider's settings, such as {@code remote.s3.endpoint}. {@link #sync} also heeds {@code
     * index.format}, and {@link #expire} the retention settings.
     *
     * @throws BadInputException also if a setting is unknown or wrong
     */
    public static Bucket at(String url, Map<String, String> settings) {
        return new Bucket(url, settings);
    }

    /**
     * The bucket as a store, for all that only reads one, such as {@link Archive#open} and {@link Checkpoint#create}. The
     * path prints as the URL. It belongs to no file system, and nor do the paths in the results that come from it.
     */
    public Path path() {
        return new BucketPath(address);
    }

    /**
     * Uploads what the bucket lacks of a store. It takes no partition's lock, so it works beside a connector, and beside
     * other uploads. After a failure, a second call goes on where this one stopped. It expires no record.
     *
     * @throws BadInputException if there is no store, or the bucket does not enforce conditional writes
     */
    public SyncSummary sync(Path store) throws IOException {
        return sync(store, Progress.NONE);
    }

    /** As {@link #sync(Path)}, with progress in partitions. */
    public SyncSummary sync(Path store, Progress progress) throws IOException {
        return StoreSync.run(StoreDirectory.open(Disk.local(), store), settings, InstantSource.system(), progress);
    }

    /** Reports what {@link #expire} would remove. It writes nothing. */
    public void planExpiry(Predicate<String> topics, Consumer<Removal> steps) throws IOException {
        new BucketExpiry(address, settings, topics, InstantSource.system()).run(false, steps);
    }

    /**
     * Removes what the retention settings do not keep of some topics, and reports each step once it is done. Sync all stores
     * first: one that has to compare its records with some that have expired may be set aside.
     *
     * @throws BadInputException if the bucket holds no archive, or does not enforce conditional writes
     */
    public void expire(Predicate<String> topics, Consumer<Removal> steps) throws IOException {
        new BucketExpiry(address, settings, topics, InstantSource.system()).run(true, steps);
    }

    /** The URL. */
    @Override
    public String toString() {
        return address.url();
    }
}
