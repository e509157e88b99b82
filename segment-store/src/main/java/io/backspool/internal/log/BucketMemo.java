package io.backspool.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.model.BackspoolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * What a manifest says of its generation's bucket. Every process that deletes or reads the store goes by it, whatever
 * its own settings are.
 *
 * <pre>
 * memo := url guards since catalogId generation (from to minTimestamp maxTimestamp)*     (spaces between)
 * </pre>
 *
 * @param guards whether a connector uploads the generation, so that only what the bucket has may be deleted
 * @param since the offset from which all that was deleted here is in the bucket
 * @param catalogId with {@code generation}, the catalog that the generation has gone on from, or 0
 * @param ranges what only the bucket holds, in order
 */
public record BucketMemo(
        String url, boolean guards, long since, long catalogId, int generation, List<RemoteRange> ranges) {
    private static final String MEMO = "#bucket";
    private static final int HEADER_FIELDS = 5;
    private static final int RANGE_FIELDS = 4;
    private static final int MAX_RANGES = 500;

    /** A manifest's memo, if it has one. */
    public static Optional<BucketMemo> of(ManifestState state) {
        String text = state.memos().get(MEMO);
        if (text == null) {
            return Optional.empty();
        }
        String[] fields = text.split(" ", -1);
        try {
            List<RemoteRange> ranges = new ArrayList<>();
            for (int i = HEADER_FIELDS; i < fields.length; i += RANGE_FIELDS) {
                long[] range = Arrays.stream(fields, i, i + RANGE_FIELDS)
                        .mapToLong(Long::parseLong)
                        .toArray();
                ranges.add(new RemoteRange(range[0], range[1], range[2], range[3]));
            }
            return Optional.of(new BucketMemo(
                    fields[0],
                    fields[1].equals("1"),
                    Long.parseLong(fields[2]),
                    Long.parseLong(fields[3]),
                    Integer.parseInt(fields[4]),
                    ranges));
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            throw new BackspoolException("A manifest's memo " + MEMO + " makes no sense: " + text, e);
        }
    }

    /** The URL of the bucket that must have a generation's records before they are deleted, if there is one. */
    public static Optional<String> guardedBy(ManifestState state) {
        return of(state).filter(BucketMemo::guards).map(BucketMemo::url);
    }

    /** The same, by a generation's manifest alone. */
    public static Optional<String> guardedBy(GenerationDirectory directory) throws IOException {
        return Optional.ofNullable(Manifest.read(directory, null)).flatMap(manifest -> guardedBy(manifest.state()));
    }

    /** The state for a writer that uploads to this URL, or to none. */
    static ManifestState marking(ManifestState state, Optional<String> url) {
        Optional<BucketMemo> old = of(state);
        if (url.isEmpty() && old.isEmpty()) {
            return state;
        }
        return new BucketMemo(
                        url.or(() -> old.map(BucketMemo::url)).orElseThrow(),
                        url.isPresent(),
                        state.firstOffset(),
                        old.map(BucketMemo::catalogId).orElse(0L),
                        old.map(BucketMemo::generation).orElse(0),
                        old.map(memo -> memo.remoteOnly(state)).orElse(List.of()))
                .in(state);
    }

    /** Keeps a URL beside the manifest too, unless it is there. */
    static void saveUrl(GenerationDirectory directory, String url) throws IOException {
        if (!SourceFile.REMOTE_URL.read(directory).equals(Optional.of(UTF_8.encode(url)))) {
            SourceFile.REMOTE_URL.write(directory, UTF_8.encode(url), true);
        }
    }

    /**
     * A state that was pieced together from the logs, with a memo if the generation has had a bucket. All that lies before
     * and between its segments is then taken to be there.
     */
    static ManifestState restored(GenerationDirectory directory, ManifestState state) throws IOException {
        Optional<ByteBuffer> url = SourceFile.REMOTE_URL.read(directory);
        if (url.isEmpty()) {
            return state;
        }
        OffsetSet local = new OffsetSet().add(0, ArchivingHistory.startOffset(state));
        state.segments().forEach(segment -> local.add(segment.baseOffset(), segment.lastOffset() + 1));
        BucketMemo memo =
                new BucketMemo(UTF_8.decode(url.get()).toString(), true, state.firstOffset(), 0, 0, List.of());
        for (RemoteRange range : new RemoteRange(0, state.lastOffset() + 1, 0, Long.MAX_VALUE).without(local)) {
            memo = memo.plus(range);
        }
        return memo.in(state);
    }

    /** The state from which these oldest segments have just been deleted, with a memo of them if they are in a bucket. */
    static ManifestState notingDeletion(ManifestState state, List<Segment> deleted) {
        return of(state)
                .filter(BucketMemo::guards)
                .map(memo -> memo.plus(RemoteRange.of(deleted.get(0).baseOffset(), state.firstOffset(), deleted))
                        .in(state))
                .orElse(state);
    }

    /** This memo for a generation that goes on from a catalog, and leaves some offsets to it. */
    public BucketMemo joining(long catalog, int number, RemoteRange skipped, boolean wasEmpty) {
        return new BucketMemo(url, guards, wasEmpty ? skipped.from() : since, catalog, number, ranges).plus(skipped);
    }

    private BucketMemo plus(RemoteRange added) {
        List<RemoteRange> sorted = Stream.concat(ranges.stream(), Stream.of(added))
                .filter(range -> range.from() < range.to())
                .sorted(Comparator.comparingLong(RemoteRange::from))
                .toList();
        List<RemoteRange> merged = new ArrayList<>();
        for (RemoteRange range : sorted) {
            int last = merged.size() - 1;
            if (last >= 0 && (range.from() <= merged.get(last).to() || (last == 0 && sorted.size() > MAX_RANGES))) {
                merged.set(last, merged.get(last).through(range));
            } else {
                merged.add(range);
            }
        }
        return new BucketMemo(url, guards, since, catalogId, generation, merged);
    }

    /** What only the bucket holds. A deletion on a full disk could write no memo, so its times are unknown. */
    public List<RemoteRange> remoteOnly(ManifestState state) {
        long from = Math.max(since, ArchivingHistory.startOffset(state));
        if (!guards || from >= state.firstOffset()) {
            return ranges;
        }
        OffsetSet known = new OffsetSet();
        ranges.forEach(range -> known.add(range.from(), range.to()));
        BucketMemo all = this;
        for (RemoteRange unknown : new RemoteRange(from, state.firstOffset(), 0, Long.MAX_VALUE).without(known)) {
            all = all.plus(unknown);
        }
        return all.ranges;
    }

    /** A state with this memo. */
    public ManifestState in(ManifestState state) {
        StringJoiner text = new StringJoiner(" ");
        Stream.of(url, guards ? 1 : 0, since, catalogId, generation).forEach(field -> text.add(field.toString()));
        ranges.forEach(range ->
                text.add(range.from() + " " + range.to() + " " + range.minTimestamp() + " " + range.maxTimestamp()));
        return state.withMemo(MEMO, text.toString());
    }
}
