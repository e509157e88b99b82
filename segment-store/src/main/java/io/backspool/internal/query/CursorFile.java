package io.backspool.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.record.RecordContent;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.NewerFormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A {@link ReplayPosition} on disk. It is replaced whole, so a crash leaves the old one or the new.
 *
 * <pre>
 * backspool-cursor 2
 * selection HASH
 * start TIMESTAMP OFFSET    the lowest that the last replay asked for
 * ...                       the lines of {@link PositionFormat}
 * end CRC32C                of all the lines before it; version 1 has just "end"
 * </pre>
 */
public final class CursorFile {
    private static final int VERSION = 2;
    private static final String FIRST_LINE = "backspool-cursor " + VERSION;
    private static final Pattern VERSION_LINE = Pattern.compile("backspool-cursor ([1-9]\\d{0,8})\\R");
    private static final int MAX_BYTES = 64 << 20;

    private final Disk disk;
    private final Path file;
    private final String selection;
    private final ReadBounds bounds;
    private String saved = "";

    public CursorFile(Disk disk, Path file, QuerySpec query) {
        this.disk = disk;
        this.file = file;
        selection = "selection " + Long.toHexString(hash(query));
        bounds = query.bounds();
    }

    /** These decide which records a replay passes over for good. With others, a cursor would skip some. */
    private static long hash(QuerySpec query) {
        List<Header> filters = new ArrayList<>(query.headers);
        query.keys.forEach(key -> filters.add(Header.of("\0key", key)));
        // Saved cursors hold this hash, so the text is part of their format, down to the name of the level.
        String rest = Objects.toString(query.to, "") + " " + query.isolation.name();
        return filters.stream()
                        .mapToLong(filter -> RecordContent.hash(null, null, List.of(filter)))
                        .sum()
                + RecordContent.hash(null, rest.getBytes(UTF_8), List.of());
    }

    /** The saved position. A file that is missing or empty stands for the start. */
    public ReplayPosition read(Consumer<String> warnings) throws IOException {
        long size = disk.size(file);
        if (size <= 0) {
            return new ReplayPosition();
        }
        if (disk.isDirectory(file) || size > MAX_BYTES) {
            throw notACursor();
        }
        saved = new String(SmallFiles.read(disk, file, MAX_BYTES), UTF_8);
        List<String> lines = saved.lines().toList();
        boolean isVersionOne = lines.size() >= 4
                && lines.get(0).equals("backspool-cursor 1")
                && lines.get(lines.size() - 1).equals("end");
        if (!isVersionOne && !(lines.size() >= 4 && isValid(saved))) {
            refuseNewerVersion();
            throw notACursor();
        }
        if (!lines.get(1).equals(selection)) {
            throw new BadInputException(
                    "The cursor " + file + " was saved with another end time, key, header or isolation"
                            + " level, so it may be past records that this replay wants."
                            + " Use the same ones, or a new cursor.");
        }
        try {
            List<String> body = lines.subList(3, lines.size() - 1);
            ReplayPosition position = isVersionOne ? PositionFormat.readVersionOne(body) : PositionFormat.read(body);
            if (startsEarlierThan(lines.get(2).split(" ", -1)) && position.hasMoved()) {
                warnings.accept("The cursor " + file + " was saved with a later start, and does not go back for what"
                        + " it passed over. Use a new cursor to get those records.");
            }
            return position;
        } catch (IllegalArgumentException e) {
            throw notACursor();
        }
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

    /** A file whose checksum fits this version is no newer one, whatever its first line has come to say. */
    private void refuseNewerVersion() {
        Matcher version = VERSION_LINE.matcher(saved);
        if (version.lookingAt()
                && Integer.parseInt(version.group(1)) > VERSION
                && !isValid(FIRST_LINE + saved.substring(version.end(1)))) {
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

    private BadInputException notACursor() {
        return new BadInputException(
                file + " is not a cursor file, or is corrupt. It was left as it is. Name a new file to start again.");
    }

    /** Saves a position durably, unless it is the one that is there. */
    public void write(ReplayPosition position) throws IOException {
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

    private String format(ReplayPosition position) {
        StringBuilder text = new StringBuilder(FIRST_LINE + "\n" + selection + "\n");
        text.append("start " + bounds.minTimestamp() + " " + bounds.fromOffset() + "\n");
        PositionFormat.write(position, text);
        return withChecksum(text.toString());
    }
}
