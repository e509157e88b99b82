package io.backspool.internal.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.internal.batch.RecordContent;
import io.backspool.internal.disk.Disk;
import io.backspool.internal.disk.SmallFiles;
import io.backspool.internal.segment.Bounds;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.NewerFormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A {@link Position} on disk. It is replaced whole, so a crash leaves the old one or the new.
 *
 * <pre>
 * backspool-cursor 1
 * selection HASH
 * start TIMESTAMP OFFSET                                the lowest that the last replay asked for
 * done TOPIC PARTITION GENERATION OFFSET                for each lane
 * sorting TOPIC PARTITION GENERATION OFFSET             for each lane of an unfinished round in time order
 * last TOPIC PARTITION GENERATION OFFSET TIMESTAMP      that round's last record
 * end
 * </pre>
 */
final class CursorFile {
    private static final int VERSION = 1;
    private static final String FIRST_LINE = "backspool-cursor " + VERSION;
    private static final Pattern VERSION_LINE = Pattern.compile("backspool-cursor ([1-9]\\d{0,8})\\R");
    private static final int MAX_BYTES = 64 << 20;

    private final Disk disk;
    private final Path file;
    private final String selection;
    private final Bounds bounds;
    private String saved = "";

    CursorFile(Disk disk, Path file, Criteria query) {
        this.disk = disk;
        this.file = file;
        selection = "selection " + Long.toHexString(hash(query));
        bounds = Selection.bounds(query);
    }

    /** These decide which records a replay passes over for good. With others, a cursor would skip some. */
    private static long hash(Criteria query) {
        List<Header> filters = new ArrayList<>(query.selectedHeaders());
        query.selectedKeys().forEach(key -> filters.add(Header.of("\0key", key)));
        // Saved cursors hold this hash, so the text is part of their format, down to the name of the level.
        String rest = query.to().map(Instant::toString).orElse("") + " "
                + query.isolation().name();
        return filters.stream()
                        .mapToLong(filter -> RecordContent.hash(null, null, List.of(filter)))
                        .sum()
                + RecordContent.hash(null, rest.getBytes(UTF_8), List.of());
    }

    /** The saved position. A file that is missing or empty stands for the start. */
    Position read(Consumer<String> warnings) throws IOException {
        Position position = new Position();
        long size = disk.size(file);
        if (size <= 0) {
            return position;
        }
        if (disk.isDirectory(file) || size > MAX_BYTES) {
            throw notACursor();
        }
        saved = new String(SmallFiles.read(disk, file, MAX_BYTES), UTF_8);
        refuseNewerVersion();
        List<String> lines = saved.lines().toList();
        if (lines.size() < 4
                || !lines.get(0).equals(FIRST_LINE)
                || !lines.get(lines.size() - 1).equals("end")) {
            throw notACursor();
        }
        if (!lines.get(1).equals(selection)) {
            throw new BadInputException(
                    "The cursor " + file + " was saved with another end time, key, header or isolation"
                            + " level, so it may be past records that this replay wants."
                            + " Use the same ones, or a new cursor.");
        }
        try {
            lines.subList(3, lines.size() - 1).forEach(line -> parse(line.split(" ", -1), position));
            if (startsEarlierThan(lines.get(2).split(" ", -1)) && position.hasMoved()) {
                warnings.accept("The cursor " + file + " was saved with a later start, and does not go back for what"
                        + " it passed over. Use a new cursor to get those records.");
            }
        } catch (NumberFormatException e) {
            throw notACursor();
        }
        return position;
    }

    private void refuseNewerVersion() {
        Matcher version = VERSION_LINE.matcher(saved);
        if (version.lookingAt() && Integer.parseInt(version.group(1)) > VERSION) {
            throw new NewerFormatException("The cursor " + file + " has format version " + version.group(1)
                    + ", and this release of Backspool reads up to version " + VERSION + ". Use a newer release.");
        }
    }

    private boolean startsEarlierThan(String[] words) {
        if (words.length != 3 || !words[0].equals("start")) {
            throw notACursor();
        }
        return bounds.minTimestamp() < Long.parseLong(words[1]) || bounds.fromOffset() < Long.parseLong(words[2]);
    }

    private void parse(String[] words, Position position) {
        if (words.length != (words[0].equals("last") ? 6 : 5)) {
            throw notACursor();
        }
        Lane.Name lane = new Lane.Name(words[1], Integer.parseInt(words[2]), Integer.parseInt(words[3]));
        long offset = Long.parseLong(words[4]);
        switch (words[0]) {
            case "done" -> position.done().put(lane, offset);
            case "sorting" -> position.sorting().put(lane, offset);
            case "last" -> position.sortedUpTo(new Position.Place(Long.parseLong(words[5]), lane, offset));
            default -> throw notACursor();
        }
    }

    private BadInputException notACursor() {
        return new BadInputException(
                file + " is not a cursor file, or is damaged. It was left as it is. Name a new file to start again.");
    }

    /** Saves a position durably, unless it is the one that is there. */
    void write(Position position) throws IOException {
        String text = format(position);
        if (text.equals(saved)) {
            return;
        }
        Path draft = file.resolveSibling(file.getFileName() + ".backspool-new");
        Path parent = requireNonNull(file.toAbsolutePath().getParent());
        if (!disk.isDirectory(parent)) {
            throw new BadInputException(
                    "The cursor " + file + " cannot be saved: there is no directory " + parent + ".");
        }
        disk.delete(draft);
        SmallFiles.create(disk, draft, UTF_8.encode(text));
        disk.rename(draft, file);
        disk.syncDirectory(parent);
        saved = text;
    }

    private String format(Position position) {
        StringBuilder text = new StringBuilder(FIRST_LINE + "\n" + selection + "\n");
        text.append("start " + bounds.minTimestamp() + " " + bounds.fromOffset() + "\n");
        new TreeMap<>(position.done())
                .forEach((lane, offset) ->
                        text.append(line("done", lane, offset)).append('\n'));
        Position.Place last = position.last();
        if (last != null) {
            new TreeMap<>(position.sorting())
                    .forEach((lane, offset) ->
                            text.append(line("sorting", lane, offset)).append('\n'));
            text.append(line("last", last.lane(), last.offset()))
                    .append(' ')
                    .append(last.timestamp())
                    .append('\n');
        }
        return text.append("end\n").toString();
    }

    private static String line(String kind, Lane.Name lane, long offset) {
        return kind + " " + lane.topic() + " " + lane.partition() + " " + lane.generation() + " " + offset;
    }
}
