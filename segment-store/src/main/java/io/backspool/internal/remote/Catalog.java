package io.backspool.internal.remote;

import io.backspool.internal.log.ManifestNote;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.NoteMerger;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Note;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a bucket holds of one partition. An object counts only once a catalog lists it, and the catalog is only ever
 * replaced on the condition that it has not changed since it was read.
 *
 * @param id random, and never 0. It is part of each object's key, so a catalog that takes the place of a lost one does
 *     not sweep that one's objects away.
 * @param commitId new with each write, so that no two versions are equal, and a retried write knows its own success
 * @param sweptMillis when orphans were last looked for
 * @param generations oldest first
 * @param retired objects that are no longer listed, and stay a while for readers of an older catalog
 */
public record Catalog(
        long id, long commitId, long sweptMillis, List<CatalogGeneration> generations, List<Retired> retired) {
    /** An object that was replaced or expired at some time. */
    public record Retired(String key, long millis) {}

    /** A new catalog, with no generation. */
    public static Catalog empty(long nowMillis) {
        return new Catalog(UUID.randomUUID().getLeastSignificantBits(), 0, nowMillis, List.of(), List.of());
    }

    /** The generation with a number. */
    public Optional<CatalogGeneration> generation(int number) {
        return generations.stream()
                .filter(generation -> generation.number() == number)
                .findFirst();
    }

    /** The latest life of the topic. */
    public Optional<CatalogGeneration> newest() {
        return generations.isEmpty() ? Optional.empty() : Optional.of(generations.get(generations.size() - 1));
    }

    /** This catalog with a new or changed generation. The objects that it no longer lists are retired. */
    public Catalog with(TopicPartition partition, CatalogGeneration changed, long nowMillis) {
        Set<Segment> kept = new HashSet<>(changed.segments());
        Stream<Retired> gone = generation(changed.number()).stream()
                .flatMap(old -> old.segments().stream())
                .filter(segment -> !kept.contains(segment))
                .flatMap(segment -> BucketKeys.objects(partition, id, changed.number(), segment).stream())
                .map(key -> new Retired(key, nowMillis));
        List<CatalogGeneration> all = Stream.concat(
                        generations.stream().filter(other -> other.number() != changed.number()), Stream.of(changed))
                .sorted(Comparator.comparingInt(CatalogGeneration::number))
                .toList();
        return new Catalog(
                id,
                commitId,
                sweptMillis,
                all,
                Stream.concat(retired.stream(), gone).toList());
    }

    /** This catalog after a sweep for orphans, or after retired objects were deleted. */
    public Catalog cleaned(long swept, List<Retired> left) {
        return new Catalog(id, commitId, swept, generations, left);
    }

    /** The keys of all objects that must stay. */
    public Set<String> keys(TopicPartition partition) {
        Set<String> keys = retired.stream().map(Retired::key).collect(Collectors.toCollection(HashSet::new));
        for (CatalogGeneration generation : generations) {
            for (Segment segment : generation.segments()) {
                keys.addAll(BucketKeys.objects(partition, id, generation.number(), segment));
            }
        }
        return keys;
    }

    /**
     * A generation's state for a reader. Once it has a successor, the records that no worker has vouched for are
     * doubtful, as the worker that uploaded them would have noted if it had lived to see the change. So are those that
     * another worker has joined on, unverified, after the end that the first one saw.
     */
    public ManifestState stateOf(CatalogGeneration generation) {
        ManifestState state = generation.state();
        long sure = state.notes().stream()
                .filter(note -> note.kind() == Note.Kind.UNVERIFIED_JOIN
                        && note.firstOffset() >= generation.progress().endedAt())
                .mapToLong(Note::firstOffset)
                .reduce(generation.progress().judgedBelow(), Math::min);
        long from = Math.max(sure, state.firstOffset());
        if (from > state.lastOffset()
                || newest().filter(last -> last.number() > generation.number()).isEmpty()) {
            return state;
        }
        Note doubt = new ManifestNote(Note.Kind.DOUBTFUL, from, state.lastOffset());
        return state.withNotes(NoteMerger.merge(
                Stream.concat(state.notes().stream(), Stream.of(doubt)).toList()));
    }
}
