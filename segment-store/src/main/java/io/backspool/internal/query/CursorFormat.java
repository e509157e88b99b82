package io.backspool.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.record.ByteString;
import io.backspool.internal.record.RecordContent;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.NewerFormatException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A {@link ReplayPosition} as text, which a {@link CursorFile} holds and a resume token encodes. It refuses a position
 * that does not fit the query. NAME is a topic, a partition and a generation. MARK is an offset, a timestamp and a
 * hash, and has the offset -1 if there is none. RANGES is {@code (FROM TO)... [gaps (FROM TO)...]}.
 *
 * <pre>
 * backspool-cursor 2
 * selection HASH
 * start TIMESTAMP OFFSET                            the lowest that the last replay asked for
 * stores STORE...
 * done NAME STORE FIRST END MARK RANGES             for each store of each generation
 * sorting NAME STORE FIRST END MARK RANGES          the same, at the end of an unfinished round in time order
 * last NAME OFFSET TIMESTAMP HASH...                that round's last record of the generation
 * end CRC32C                                        of all the lines before it
 * </pre>
 *
 * Version 1 has no checksum, one position for all stores, and one last record for all generations:
 *
 * <pre>
 * done NAME END
 * sorting NAME END
 * last NAME OFFSET TIMESTAMP
 * </pre>
 */
public final class CursorFormat {
    private static final int VERSION = 2;
    private static final String FIRST_LINE = "backspool-cursor " + VERSION;
    private static final Pattern VERSION_LINE = Pattern.compile("backspool-cursor ([1-9]\\d{0,8})\\R");
    private static final int NAME_END = 4;
    private static final String GAPS = "gaps";
    private static final RecordFingerprint NO_MARK = new RecordFingerprint(-1, 0, 0);

    private final String selection;
    private final ReadBounds bounds;

    public CursorFormat(QuerySpec query) {
        selection = "selection " + Long.toHexString(hash(query));
        bounds = query.bounds();
    }

    /** These decide which records a replay passes over for good. With others, a cursor would skip some. */
    private static long hash(QuerySpec query) {
        List<Header> filters = new ArrayList<>(query.headers);
        query.keys.forEach(key -> filters.add(Header.of("\0key", key)));
        for (List<ByteString> group : query.contained) {
            long any = group.stream()
                    .mapToLong(bytes -> RecordContent.hash(null, bytes.toArray(), List.of()))
                    .sum();
            filters.add(Header.of("\0containing", Long.toHexString(any).getBytes(UTF_8)));
        }
        for (QuerySpec.Filter filter : query.filters) {
            filters.add(Header.of("\0filter", filter.id().getBytes(UTF_8)));
        }
        // Saved cursors hold this hash, so the text is part of their format, down to the name of the level.
        String rest = Objects.toString(query.to, "") + " " + query.isolation.name();
        return filters.stream()
                        .mapToLong(filter -> RecordContent.hash(null, null, List.of(filter)))
                        .sum()
                + RecordContent.hash(null, rest.getBytes(UTF_8), List.of());
    }

    /** A position as one word that is safe in a URL. */
    public String toToken(ReplayPosition position) {
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(format(position).getBytes(UTF_8));
    }

    /** The position that a token stands for. An empty one stands for the start. */
    public ReplayPosition fromToken(String token, Consumer<String> warnings) {
        if (token.isEmpty()) {
            return new ReplayPosition();
        }
        try {
            return parse(new String(Base64.getUrlDecoder().decode(token), UTF_8), "The resume token", warnings);
        } catch (IllegalArgumentException e) {
            throw new BadInputException("The resume token is corrupt, or is not one. Use an empty one to start again.");
        }
    }

    /**
     * Reads a position of either version.
     *
     * @param name how a message begins that speaks of the text
     * @throws IllegalArgumentException if the text is not a position, or is corrupt
     * @throws BadInputException if it was saved with another selection, or by a later release
     */
    ReplayPosition parse(String text, String name, Consumer<String> warnings) {
        refuseNewerVersion(text, name);
        List<String> lines = text.lines().toList();
        require(lines.size() >= 4);
        boolean isVersionOne = lines.get(0).equals("backspool-cursor 1")
                && lines.get(lines.size() - 1).equals("end");
        require(isVersionOne || isValid(text));
        if (!lines.get(1).equals(selection)) {
            throw new BadInputException(name + " was saved with another end time, key, header or isolation level,"
                    + " or another filter, so it may be past records that this replay wants."
                    + " Use the same ones, or a new cursor.");
        }
        List<String> body = lines.subList(3, lines.size() - 1);
        ReplayPosition position = isVersionOne ? readVersionOne(body) : read(body);
        if (startsEarlierThan(lines.get(2).split(" ", -1)) && position.hasMoved()) {
            warnings.accept(name + " was saved with a later start, and does not go back for what it passed over."
                    + " Use a new cursor to get those records.");
        }
        return position;
    }

    private static boolean isValid(String text) {
        String body = text.substring(0, text.lastIndexOf("\nend ") + 1);
        return body.startsWith(FIRST_LINE + "\n") && text.equals(withChecksum(body));
    }

    private static String withChecksum(String body) {
        CRC32C crc = new CRC32C();
        crc.update(body.getBytes(UTF_8));
        return body + "end " + HexFormat.of().toHexDigits((int) crc.getValue()) + "\n";
    }

    /** A text whose checksum fits this version is no newer one, whatever its first line has come to say. */
    private static void refuseNewerVersion(String text, String name) {
        Matcher version = VERSION_LINE.matcher(text);
        if (version.lookingAt()
                && Integer.parseInt(version.group(1)) > VERSION
                && !isValid(FIRST_LINE + text.substring(version.end(1)))) {
            throw new NewerFormatException(name + " has format version " + version.group(1)
                    + ", and this release of Backspool reads up to version " + VERSION + ". Use a newer release.");
        }
    }

    private boolean startsEarlierThan(String[] words) {
        require(words.length == 3 && words[0].equals("start"));
        return bounds.minTimestamp() < Long.parseLong(words[1]) || bounds.fromOffset() < Long.parseLong(words[2]);
    }

    String format(ReplayPosition position) {
        StringBuilder text = new StringBuilder(FIRST_LINE + "\n" + selection + "\n");
        text.append("start " + bounds.minTimestamp() + " " + bounds.fromOffset() + "\n");
        text.append("stores ").append(String.join(" ", position.stores())).append('\n');
        position.generations().forEach((name, generation) -> {
            String words = " " + name.topic() + " " + name.partition() + " " + name.generation() + " ";
            write("done" + words, generation.done(), text);
            write("sorting" + words, generation.sorting(), text);
            PartitionPosition.Place last = generation.last();
            if (last != null) {
                text.append("last" + words + last.offset() + " " + last.timestamp());
                last.hashes().forEach(hash -> text.append(' ').append(hash));
                text.append('\n');
            }
        });
        return withChecksum(text.toString());
    }

    private static void write(String start, Map<String, StorePosition> stores, StringBuilder text) {
        stores.forEach((id, store) -> {
            text.append(start + id + " " + store.first() + " " + store.end());
            RecordFingerprint mark = requireNonNullElse(store.mark(), NO_MARK);
            text.append(" " + mark.offset() + " " + mark.timestamp() + " " + mark.hash());
            store.dense().forEach(range -> text.append(" " + range.from() + " " + range.to()));
            text.append(store.gaps().isEmpty() ? "" : " " + GAPS);
            store.gaps().forEach(range -> text.append(" " + range.from() + " " + range.to()));
            text.append('\n');
        });
    }

    private static ReplayPosition read(List<String> lines) {
        ReplayPosition position = new ReplayPosition();
        for (String line : lines) {
            List<String> words = List.of(line.split(" ", -1));
            if (words.get(0).equals("stores")) {
                position.useStores(words.subList(1, words.size()));
                continue;
            }
            require(words.size() > NAME_END + 1);
            PartitionPosition generation = position.of(name(words));
            if (words.get(0).equals("last")) {
                List<Long> numbers = numbers(words, NAME_END);
                generation.sortedUpTo(new PartitionPosition.Place(
                        numbers.get(1), numbers.get(0), numbers.subList(2, numbers.size())));
            } else {
                stores(generation, words.get(0))
                        .put(words.get(NAME_END), store(words.subList(NAME_END + 1, words.size())));
            }
        }
        return position;
    }

    private static StorePosition store(List<String> words) {
        int gaps = words.contains(GAPS) ? words.indexOf(GAPS) : words.size();
        List<Long> numbers = numbers(words.subList(0, gaps), 0);
        require(numbers.size() >= 5);
        RecordFingerprint mark = new RecordFingerprint(numbers.get(2), numbers.get(3), numbers.get(4));
        return new StorePosition(
                numbers.get(0),
                numbers.get(1),
                ranges(numbers.subList(5, numbers.size())),
                ranges(numbers(words, gaps + 1)),
                mark.equals(NO_MARK) ? null : mark);
    }

    private static List<Range> ranges(List<Long> numbers) {
        require(numbers.size() % 2 == 0);
        List<Range> ranges = new ArrayList<>();
        for (int i = 0; i < numbers.size(); i += 2) {
            ranges.add(new Range(numbers.get(i), numbers.get(i + 1)));
        }
        return ranges;
    }

    private static ReplayPosition readVersionOne(List<String> lines) {
        ReplayPosition position = new ReplayPosition();
        for (String line : lines) {
            List<String> words = List.of(line.split(" ", -1));
            boolean isLast = words.get(0).equals("last");
            require(words.size() == NAME_END + (isLast ? 2 : 1));
            List<Long> numbers = numbers(words, NAME_END);
            if (isLast) {
                sortedUpTo(position, name(words), numbers.get(0), numbers.get(1));
            } else {
                stores(position.of(name(words)), words.get(0))
                        .put(PartitionPosition.ANY_STORE, StorePosition.between(0, numbers.get(0)));
            }
        }
        return position;
    }

    /**
     * Records with one timestamp come generation by generation, so earlier generations have had all of theirs, and
     * later ones none.
     */
    private static void sortedUpTo(ReplayPosition position, PartitionCopies.Name last, long offset, long timestamp) {
        position.generations().forEach((name, generation) -> {
            if (!generation.sorting().isEmpty()) {
                long others = name.compareTo(last) < 0 ? Long.MAX_VALUE : -1;
                generation.sortedUpTo(
                        new PartitionPosition.Place(timestamp, name.equals(last) ? offset : others, List.of()));
            }
        });
    }

    private static Map<String, StorePosition> stores(PartitionPosition generation, String kind) {
        require(kind.equals("done") || kind.equals("sorting"));
        return kind.equals("done") ? generation.done() : generation.sorting();
    }

    private static PartitionCopies.Name name(List<String> words) {
        return new PartitionCopies.Name(words.get(1), Integer.parseInt(words.get(2)), Integer.parseInt(words.get(3)));
    }

    private static List<Long> numbers(List<String> words, int from) {
        return words.stream().skip(from).map(Long::valueOf).toList();
    }

    private static void require(boolean valid) {
        if (!valid) {
            throw new IllegalArgumentException("not a line of a cursor");
        }
    }
}
