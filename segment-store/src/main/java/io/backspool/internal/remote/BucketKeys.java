package io.backspool.internal.remote;

import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import java.util.HexFormat;
import java.util.List;

/**
 * The layout of a bucket. One short listing shows all partitions, and which of their catalogs have changed.
 *
 * <pre>
 * catalogs/orders-0/catalog
 * catalogs/ids/orders-0/CATALOG_ID      empty; by it a lost catalog is noticed, even if its whole folder went
 * segments/orders-0/CATALOG_ID/gen-0/BASE_OFFSET.ID.log
 * segments/orders-0/CATALOG_ID/gen-0/BASE_OFFSET.ID.indexes   the index files, one after another
 * </pre>
 */
public final class BucketKeys {
    static final String CATALOGS = "catalogs/";
    static final String CATALOG = "catalog";
    private static final String MARKERS = CATALOGS + "ids/";
    static final String SEGMENTS = "segments/";

    private BucketKeys() {}

    static String catalog(TopicPartition partition) {
        return CATALOGS + partition + "/" + CATALOG;
    }

    static String hex(long id) {
        return HexFormat.of().toHexDigits(id);
    }

    /** The prefix of a partition's markers. */
    public static String markers(TopicPartition partition) {
        return MARKERS + partition + "/";
    }

    /** The empty object which says that a partition has had a catalog with this ID. */
    public static String marker(TopicPartition partition, long catalogId) {
        return markers(partition) + hex(catalogId);
    }

    /** Whether a key is that of a {@link #marker}. */
    public static boolean isMarker(String key) {
        return key.matches(MARKERS + "[^/]+/[0-9a-f]{16}");
    }

    /** The prefix of all of a catalog's objects. */
    public static String segments(TopicPartition partition, long catalogId) {
        return SEGMENTS + partition + "/" + hex(catalogId) + "/";
    }

    static String generation(TopicPartition partition, long catalogId, int generation) {
        return segments(partition, catalogId) + GenerationDirectory.generationName(generation) + "/";
    }

    static String logName(Segment segment) {
        return name(segment) + SegmentFileNames.LOG;
    }

    static String indexesName(Segment segment) {
        return name(segment) + ".indexes";
    }

    private static String name(Segment segment) {
        return SegmentFileNames.of(segment.baseOffset(), "." + hex(segment.id()));
    }

    /** A segment's log, and then its indexes if it has any. */
    public static List<String> objects(TopicPartition partition, long catalogId, int generation, Segment segment) {
        String prefix = generation(partition, catalogId, generation);
        return segment.indexes().isNone()
                ? List.of(prefix + logName(segment))
                : List.of(prefix + logName(segment), prefix + indexesName(segment));
    }
}
