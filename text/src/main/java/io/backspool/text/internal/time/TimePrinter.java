package io.backspool.text.internal.time;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Prints times in ISO-8601, in a form that {@link TimeParser} reads back. */
public final class TimePrinter {
    private static final DateTimeFormatter MILLISECONDS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXXXX", Locale.ROOT);

    private final ZoneId zone;

    /** A printer of times in this zone. */
    public TimePrinter(ZoneId zone) {
        this.zone = zone;
    }

    /** The time, with milliseconds if it has any, and with its offset. */
    public String print(Instant time) {
        ZonedDateTime local = time.atZone(zone);
        boolean inMillis = local.getNano() != 0 && local.getNano() % 1_000_000 == 0;
        return (inMillis ? MILLISECONDS : DateTimeFormatter.ISO_OFFSET_DATE_TIME).format(local);
    }
}
