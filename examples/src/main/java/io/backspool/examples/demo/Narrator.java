package io.backspool.examples.demo;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** Prints the demo's steps, and the values in them. */
final class Narrator {
    private static final DateTimeFormatter MINUTE =
            DateTimeFormatter.ofPattern("HH:mm", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./][\\w./-]*");

    private int steps;

    void step(String title) {
        System.out.printf(Locale.ROOT, "%n%d. %s%n", ++steps, title);
    }

    void heading(String title) {
        System.out.printf("%n%s%n", title);
    }

    void say(String line) {
        System.out.println(line.isEmpty() ? "" : "   " + line);
    }

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String size(long bytes) {
        return count(Math.round(bytes / 1024.0)) + " KiB";
    }

    static String minute(Instant time) {
        return MINUTE.format(time);
    }

    /** A path as it can be pasted into a shell in the current directory. */
    static String shellWord(Path path) {
        Path here = Path.of("").toAbsolutePath();
        String word = (path.startsWith(here) && !path.equals(here) ? here.relativize(path) : path).toString();
        return PLAIN_WORD.matcher(word).matches() ? word : "'" + path.toString().replace("'", "'\\''") + "'";
    }
}
