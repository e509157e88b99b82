package io.backspool.internal.remote;

import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.log.ArchiveSource;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.StoreMarker;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.BadInputException;
import io.backspool.model.Isolation;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A bucket, as an {@link ArchiveSource}. It lists the catalogs at most once a second, and fetches only those that have
 * changed, so a follower of a quiet bucket costs one request a second. It writes nothing.
 */
public final class BucketSource implements ArchiveSource {
    private static final long LISTING_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long CACHE_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 4);

    private final OpenBucket bucket;
    private final Map<TopicPartition, Fetched> fetched = new HashMap<>();
    private NavigableMap<TopicPartition, Listed> listing = new TreeMap<>();
    private long listedNanos;
    /** The partitions that are known to have objects, whether or not a catalog or a marker is left. */
    private final Set<TopicPartition> withObjects = new HashSet<>();

    /** What the listing shows of a partition: the stamp of its catalog, and the IDs of all that it has had. */
    private record Listed(String stamp, Set<String> catalogIds) {}

    private record Fetched(BucketPartition partition, Listed listed, SharedFetch<List<LogSnapshot>> logs) {}

    private BucketSource(OpenBucket bucket) {
        this.bucket = bucket;
    }

    /**
     * Opens a bucket, and lists it.
     *
     * @throws BadInputException if it holds no archive
     */
    public static BucketSource open(BucketAddress address) throws IOException {
        return open(address, CACHE_BYTES);
    }

    static BucketSource open(BucketAddress address, long cacheBytes) throws IOException {
        BucketSource source = new BucketSource(new OpenBucket(address, cacheBytes));
        try {
            source.list();
            if (source.listing.isEmpty()) {
                throw new BadInputException(address + " holds no Backspool archive: "
                        + (source.bucket.storage().get(StoreMarker.NAME).isPresent()
                                ? "it is a store's directory, or a copy of one. Name a store by its local path."
                                : "there is no catalog under that URL. Compare it with the connector's remote.url."));
            }
            return source;
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, source);
            throw e;
        }
    }

    private synchronized NavigableMap<TopicPartition, Listed> current() throws IOException {
        if (System.nanoTime() - listedNanos >= LISTING_NANOS) {
            list();
        }
        return listing;
    }

    private synchronized void list() throws IOException {
        NavigableMap<TopicPartition, Listed> found = new TreeMap<>();
        for (RemoteStorage.Entry entry : bucket.storage().list(BucketKeys.CATALOGS)) {
            String[] parts = entry.key().split("/", -1);
            if (parts.length == 3 && parts[2].equals(BucketKeys.CATALOG)) {
                add(found, parts[1], new Listed(entry.stamp(), Set.of()));
            } else if (BucketKeys.isMarker(entry.key())) {
                add(found, parts[2], new Listed("", Set.of(parts[3])));
            }
        }
        withObjects.forEach(name -> found.putIfAbsent(name, new Listed("", Set.of())));
        listing = found;
        listedNanos = System.nanoTime();
        fetched.keySet().retainAll(found.keySet());
    }

    /** Lists every object, so that a partition whose catalog and markers have all been deleted shows as lost. */
    public synchronized void findLostPartitions() throws IOException {
        for (RemoteStorage.Entry entry : bucket.storage().list(BucketKeys.SEGMENTS)) {
            TopicPartition.parse(entry.key().split("/", -1)[1]).ifPresent(withObjects::add);
        }
        list();
    }

    private static void add(Map<TopicPartition, Listed> listing, String partition, Listed one) {
        TopicPartition.parse(partition).ifPresent(name -> listing.merge(name, one, BucketSource::join));
    }

    private static Listed join(Listed one, Listed other) {
        Set<String> ids = new TreeSet<>(one.catalogIds);
        ids.addAll(other.catalogIds);
        return new Listed(one.stamp + other.stamp, ids);
    }

    /** Its connection, which closes with it. */
    public OpenBucket bucket() {
        return bucket;
    }

    @Override
    public Path path() {
        return bucket.path();
    }

    @Override
    public List<TopicPartition> partitions() throws IOException {
        return List.copyOf(current().keySet());
    }

    @Override
    public void prefetch(Collection<TopicPartition> partitions) throws IOException {
        for (TopicPartition partition : partitions) {
            fetch(partition);
        }
    }

    @Override
    public List<LogSnapshot> snapshots(TopicPartition partition, Isolation isolation) throws IOException {
        Fetched catalog = fetch(partition);
        try {
            return catalog == null ? List.of() : catalog.logs.finish();
        } catch (IOException | RuntimeException e) {
            forget(partition);
            throw e;
        }
    }

    @Override
    public void refresh(TopicPartition partition) {
        forget(partition);
    }

    private synchronized void forget(TopicPartition partition) {
        fetched.remove(partition);
    }

    /** The stamp is from before the fetch, so a catalog that changes in between is fetched again. */
    private synchronized @Nullable Fetched fetch(TopicPartition name) throws IOException {
        Listed listed = current().get(name);
        Fetched known = fetched.get(name);
        if (listed == null || (known != null && known.listed.equals(listed))) {
            return known;
        }
        BucketPartition partition = known == null ? new BucketPartition(bucket, name) : known.partition;
        Fetched started =
                new Fetched(partition, listed, new SharedFetch<>(bucket.background(), () -> read(partition, listed)));
        fetched.put(name, started);
        return started;
    }

    private List<LogSnapshot> read(BucketPartition partition, Listed listed) throws IOException {
        BucketPartition.Version version = partition.read();
        Catalog catalog = version.catalog();
        if (catalog == null) {
            return List.of(partition.lost(version));
        }
        List<String> warnings = listed.catalogIds.stream()
                .filter(id -> !id.equals(BucketKeys.hex(catalog.id())))
                .map(id -> partition.name() + " has lost an earlier catalog, so the records under "
                        + path().resolve(BucketKeys.SEGMENTS + partition.name() + "/" + id)
                        + " are not read. To get them back, `backspool checkpoint` the bucket, put back the catalog's last version from before the loss, and `backspool sync` the copy. Once they are back, or to give them up,"
                        + " delete those objects and " + path().resolve(BucketKeys.markers(partition.name()) + id)
                        + ".")
                .toList();
        return catalog.generations().stream()
                .<LogSnapshot>map(generation -> partition.log(catalog, generation, warnings))
                .toList();
    }

    @Override
    public void close() throws IOException {
        bucket.close();
    }
}
