package io.backspool.internal.upload;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.log.DecodingCursor;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.remote.BucketKeys;
import io.backspool.internal.remote.BucketPartition;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogGeneration;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexMetadata;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.model.BackspoolException;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Changes one partition of a bucket: objects first, and then the catalog, on the condition that it is the version that was
 * read before them. So a crash leaves orphans and never a listed object that is missing, and whoever loses a race has
 * published nothing.
 */
final class CatalogEditor {
    /** A shorter log is fetched whole, so its indexes would only cost requests. */
    private static final int MIN_INDEXED_BYTES = 256 << 10;

    private final BucketPartition partition;
    private final RemoteStorage storage;
    private final InstantSource clock;
    private BucketPartition.Version version;
    /** The objects that have been put since the last commit. */
    private final List<String> unlisted = new ArrayList<>();

    /** Reads the catalog, and creates it if there is none. */
    CatalogEditor(BucketPartition partition, InstantSource clock, Consumer<String> warnings) throws IOException {
        this(partition, clock, partition.read());
        if (version.tag() == null) {
            boolean wasLost = storage.list(BucketKeys.markers(partition.name())).stream()
                    .anyMatch(entry -> BucketKeys.isMarker(entry.key()));
            commit(Catalog.empty(clock.millis()));
            if (wasLost) {
                warnings.accept(
                        partition.catalogPath()
                                + " was deleted, and starts again from what the stores hold. `backspool verify` names the objects that are no longer read.");
            }
            putMarker();
        } else if (version.catalog() == null) {
            throw new BackspoolException(partition.catalogPath() + " is corrupt, so nothing is uploaded. Put back an"
                    + " earlier version of it, or delete it to start the partition again from what the stores hold.");
        }
    }

    /** Starts from a version that has been read, and has a catalog. */
    CatalogEditor(BucketPartition partition, InstantSource clock, BucketPartition.Version version) {
        this.partition = partition;
        this.clock = clock;
        this.version = version;
        storage = partition.bucket().storage();
    }

    void putMarker() throws IOException {
        storage.putIf(BucketKeys.marker(partition.name(), catalog().id()), new byte[0], null);
    }

    BucketPartition partition() {
        return partition;
    }

    Catalog catalog() {
        return requireNonNull(version.catalog());
    }

    /** A generation for a reader. It may have segments that have been put and are not listed yet. */
    LogSnapshot log(CatalogGeneration generation) {
        return partition.log(catalog(), generation);
    }

    /** A cursor that fails if the catalog changes under it, since what is planned on it could not be committed. */
    DecodingCursor cursor(ReadContext context, CatalogGeneration generation, long from, long to) {
        return log(generation).cursor(context, ReadBounds.offsets(from, to), change -> {
            throw lostRace();
        });
    }

    /** Uploads staged segments, and returns them as the catalog is to list them. */
    List<Segment> put(GenerationDirectory staging, List<Segment> staged) throws IOException {
        List<Segment> uploaded = new ArrayList<>();
        for (Segment segment : staged) {
            Segment listed = segment.logBytes() < MIN_INDEXED_BYTES ? segment.with(IndexMetadata.NONE) : segment;
            List<String> keys = BucketKeys.objects(partition.name(), catalog().id(), staging.generation(), listed);
            unlisted.addAll(keys);
            storage.put(keys.get(0), staging.log(segment));
            if (keys.size() > 1) {
                storage.put(keys.get(1), joinIndexes(staging, segment));
            }
            uploaded.add(listed);
        }
        return uploaded;
    }

    private static Path joinIndexes(GenerationDirectory staging, Segment segment) throws IOException {
        Path joined = staging.staged(segment, ".indexes");
        try (DiskFile file = staging.disk().create(joined)) {
            for (IndexMetadata.Part part : segment.indexes().files()) {
                Path index = staging.file(segment.baseOffset(), part.suffix());
                file.writeAll(ByteBuffer.wrap(SmallFiles.read(staging.disk(), index, part.length())), file.size());
            }
        }
        return joined;
    }

    /** Commits a new or changed generation. */
    void commit(CatalogGeneration generation) throws IOException {
        if (!catalog().generation(generation.number()).equals(Optional.of(generation))) {
            commit(catalog().with(partition.name(), generation, clock.millis()));
        }
    }

    /** Replaces the catalog, or throws a {@link StaleViewException} if another uploader has. */
    void commit(Catalog changed) throws IOException {
        List<String> added = List.copyOf(unlisted);
        unlisted.clear();
        Optional<BucketPartition.Version> next = partition.replace(version, changed);
        if (next.isPresent()) {
            version = next.get();
            return;
        }
        // An attempt may still be on its way, and only a newer version defeats it. It may also have come first.
        BucketPartition.Version winner = partition.latest();
        if (winner.catalog() != null && !Objects.equals(winner.tag(), version.tag())) {
            Set<String> listed = winner.catalog().keys(partition.name());
            delete(added.stream().filter(key -> !listed.contains(key)).toList());
        }
        throw lostRace();
    }

    void delete(List<String> keys) throws IOException {
        if (!keys.isEmpty()) {
            storage.delete(keys);
        }
    }

    private StaleViewException lostRace() {
        return new StaleViewException("Other uploaders keep changing " + partition.catalogPath() + ".");
    }
}
