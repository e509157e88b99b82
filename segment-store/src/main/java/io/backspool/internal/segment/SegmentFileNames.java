package io.backspool.internal.segment;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Formats and parses the names of a segment's log and index files.
 *
 * <pre>
 * name   := baseOffset suffix     (twenty digits, as Kafka has them)
 * staged := name "." segmentId    (sixteen hexadecimal digits)
 * </pre>
 *
 * <p>A file that will replace another is written under its staged name, and renamed once the manifest lists its ID.
 */
public final class SegmentFileNames {
    /** The suffix of a log. */
    public static final String LOG = ".log";

    private static final int DIGITS = 20;
    private static final Pattern SUFFIX = Pattern.compile("\\.[a-z0-9]+");
    private static final Pattern NAME = Pattern.compile("(\\d{20})(" + SUFFIX + ")(?:\\.([0-9a-f]{16}))?");

    private SegmentFileNames() {}

    /** A name, taken apart. The ID is present if the file is staged. */
    public record Parsed(String name, long baseOffset, String suffix, OptionalLong stagedId) {
        /** Whether this is a log under its own name. */
        public boolean isLog() {
            return suffix.equals(LOG) && stagedId.isEmpty();
        }
    }

    /** A file's own name. */
    public static String of(long baseOffset, String suffix) {
        String digits = Long.toString(baseOffset);
        return "0".repeat(DIGITS - digits.length()) + digits + suffix;
    }

    /** A file's name until it replaces the one before it. */
    public static String staged(Segment segment, String suffix) {
        return of(segment.baseOffset(), suffix) + "." + HexFormat.of().toHexDigits(segment.id());
    }

    /** Whether an index file may have this suffix. */
    public static boolean isIndexSuffix(String suffix) {
        return SUFFIX.matcher(suffix).matches() && !suffix.equals(LOG);
    }

    /** The parts of a name, or empty if it is not that of a segment's file. */
    public static Optional<Parsed> parse(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches() || parts.group(1).compareTo(of(Long.MAX_VALUE, "")) > 0) {
            return Optional.empty();
        }
        String id = parts.group(3);
        return Optional.of(new Parsed(
                name,
                Long.parseLong(parts.group(1)),
                parts.group(2),
                id == null ? OptionalLong.empty() : OptionalLong.of(HexFormat.fromHexDigitsToLong(id))));
    }

    /** The segment files among a directory's names, sorted. */
    public static List<Parsed> parseAll(List<String> names) {
        return names.stream().sorted().flatMap(name -> parse(name).stream()).toList();
    }
}
