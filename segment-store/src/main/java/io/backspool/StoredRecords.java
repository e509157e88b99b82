package io.backspool;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.tools.StoredRecordLookup;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.PartitionSummary;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a store held when an import began. It is read as any reader would, with no lock. */
final class StoredRecords implements StoredRecordLookup, Closeable {
    private static final int MAX_CURSORS = 256;
    /** Past this many offsets, a new seek is cheaper than reading on. */
    private static final int MAX_STRIDE = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(StoredRecords.class);

    private record Source(String topic, int partition, int generation) {}

    private record Cursor(Replay replay, Iterator<ArchivedRecord> records, long offset) {}

    private final Map<TopicPartition, NavigableMap<Integer, Long>> lastOffsets = new HashMap<>();
    /** Least recently used first, because a cursor is taken out to be used. */
    private final Map<Source, Cursor> cursors = new LinkedHashMap<>();

    private @Nullable Archive archive;

    private StoredRecords(@Nullable Archive archive) {
        this.archive = archive;
    }

    static StoredRecords none() {
        return new StoredRecords(null);
    }

    static StoredRecords in(Path store) throws IOException {
        // Every seek would repeat the store's warnings.
        Set<String> warned = new HashSet<>();
        Archive archive = Archive.open(List.of(store), warning -> {
            if (warned.add(warning)) {
                LOG.warn(warning);
            }
        });
        StoredRecords stored = new StoredRecords(archive);
        try {
            for (PartitionSummary summary : archive.partitions()) {
                stored.lastOffsets
                        .computeIfAbsent(
                                new TopicPartition(summary.topic(), summary.partition()), name -> new TreeMap<>())
                        .put(summary.generation(), summary.lastOffset().orElse(-1));
            }
        } catch (IOException | RuntimeException e) {
            stored.close();
            throw e;
        }
        return stored;
    }

    /** The last offset of each of a partition's generations, or -1 for one that has had no record. */
    NavigableMap<Integer, Long> lastOffsets(TopicPartition partition) {
        return lastOffsets.getOrDefault(partition, Collections.emptyNavigableMap());
    }

    @Override
    public Optional<ArchivedRecord> atOffsetOf(ArchivedRecord wanted) throws IOException {
        Source source = new Source(wanted.topic(), wanted.partition(), wanted.generation());
        Cursor cursor = take(source, wanted.offset());
        ArchivedRecord found = null;
        try {
            while (found == null && cursor.records().hasNext()) {
                ArchivedRecord next = cursor.records().next();
                found = next.offset() >= wanted.offset() ? next : null;
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        } finally {
            cursors.put(
                    source,
                    new Cursor(cursor.replay(), cursor.records(), found == null ? Long.MAX_VALUE : found.offset()));
        }
        return Optional.ofNullable(found).filter(record -> record.offset() == wanted.offset());
    }

    /** A cursor that stands shortly before the offset. */
    private Cursor take(Source source, long offset) throws IOException {
        Cursor cursor = cursors.remove(source);
        if (cursor != null && cursor.offset() < offset && offset - cursor.offset() <= MAX_STRIDE) {
            return cursor;
        }
        if (cursor == null && cursors.size() >= MAX_CURSORS) {
            cursor = cursors.remove(cursors.keySet().iterator().next());
        }
        if (cursor != null) {
            cursor.replay().close();
        }
        Replay replay = requireNonNull(archive)
                .replay(Query.topics(source.topic())
                        .partitions(source.partition())
                        .generation(source.generation())
                        .fromOffset(offset));
        return new Cursor(replay, replay.iterator(), offset - 1);
    }

    @Override
    public void close() throws IOException {
        Archive closing = archive;
        archive = null;
        try (closing) {
            for (Cursor cursor : cursors.values()) {
                cursor.replay().close();
            }
        } finally {
            cursors.clear();
        }
    }
}
