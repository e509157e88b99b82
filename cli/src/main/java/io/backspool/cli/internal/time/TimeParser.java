package io.backspool.cli.internal.time;

import io.backspool.model.BadInputException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a time, and refuses one that could mean two things. Every result fits in a long of epoch milliseconds. */
public final class TimeParser {
    private static final String EXAMPLES = "2026-12-25T09:30:00Z, 2026-12-25, '15m ago', now, or epoch milliseconds";

    private static final Pattern ISO = Pattern.compile(
            "(?<year>\\d{4})(?<dash>-?)(?<month>\\d\\d)\\k<dash>(?<day>\\d\\d)"
                    + "(?:(?:T| +)(?<hour>\\d\\d|\\d(?=:))(?::?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?)?"
                    + " ?(?<offset>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d){0,2})?)?",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern BARE_NUMBER = Pattern.compile("\\d+");
    private static final Pattern EPOCH = Pattern.compile("(\\d{1,30}(?:\\.\\d{1,9})?) ?(s|ms|us|ns)");
    private static final Pattern AGO = Pattern.compile("(.*\\S) +ago", Pattern.CASE_INSENSITIVE);
    private static final Pattern DAY_AND_MONTH = Pattern.compile("\\d{1,2}[/.-]\\d{1,2}[/.-]\\d{2,4}\\b.*");

    private final ZoneId zone;
    private final Instant now;

    /** A parser for which times with no offset are in {@code zone}, and relative ones count from {@code now}. */
    public TimeParser(ZoneId zone, Instant now) {
        this.zone = zone;
        this.now = now.truncatedTo(ChronoUnit.MILLIS);
    }

    /** The time that {@code now} stands for. */
    public Instant now() {
        return now;
    }

    /** The time that lies a duration, such as {@code 15m}, before another. */
    public static Instant before(Instant end, String duration) {
        try {
            return inRange(end.minus(Durations.parse(duration)));
        } catch (ArithmeticException | DateTimeException e) {
            throw new BadInputException("'" + duration + "' is too long a time.");
        }
    }

    /** As {@link #parse}, but refuses a bare number whose length suggests another unit, or a date. */
    public Instant parseOption(String given) {
        String text = given.strip();
        int digits = BARE_NUMBER.matcher(text).matches() ? text.length() : 0;
        if (digits >= 8 && digits <= 11) {
            throw new BadInputException(
                    "'" + text + "' is ambiguous: as epoch milliseconds it lies before 1974. Add a unit (" + text
                            + "s or " + text + "ms), or write a date such as 2026-12-25.");
        }
        if (digits > 13) {
            throw new BadInputException(
                    "'" + text + "' is ambiguous: as epoch milliseconds it lies centuries ahead. Add a unit (" + text
                            + "us, " + text + "ns or " + text + "ms), or write a time such as 2026-12-25T09:30:00Z.");
        }
        return parse(text);
    }

    /** Reads a time. A bare number is epoch milliseconds. */
    public Instant parse(String given) {
        String text = given.strip();
        try {
            return inRange(read(text));
        } catch (ArithmeticException | NumberFormatException e) {
            throw new BadInputException("'" + text + "' is out of range for a time.");
        } catch (DateTimeException e) {
            throw new BadInputException("'" + text + "' is not a valid time: " + e.getMessage() + ".");
        }
    }

    private Instant read(String text) {
        if (BARE_NUMBER.matcher(text).matches()) {
            return Instant.ofEpochMilli(Long.parseLong(text));
        }
        Matcher iso = ISO.matcher(text);
        if (iso.matches()) {
            return calendar(iso);
        }
        Matcher epoch = EPOCH.matcher(text);
        if (epoch.matches()) {
            return sinceEpoch(new BigDecimal(epoch.group(1)), epoch.group(2));
        }
        Matcher ago = AGO.matcher(text);
        if (ago.matches()) {
            return before(now, ago.group(1));
        }
        if (text.equalsIgnoreCase("now")) {
            return now;
        }
        if (DAY_AND_MONTH.matcher(text).matches()) {
            throw new BadInputException(
                    "'" + text + "' is ambiguous: such dates put the day first in some places, and the month in others."
                            + " Write year-month-day, such as 2026-04-03.");
        }
        throw new BadInputException("'" + text + "' is not a time. Write one like " + EXAMPLES + ".");
    }

    /** Nobody means {@code 30s} after 1970 began, so a small count of seconds is taken for a missing "ago". */
    private static Instant sinceEpoch(BigDecimal count, String unit) {
        if (unit.equals("s") && count.signum() > 0 && count.compareTo(BigDecimal.valueOf(100_000)) < 0) {
            throw new BadInputException("'" + count + "s' is ambiguous. Write '" + count + "s ago', or "
                    + count.movePointRight(3).toPlainString() + "ms for a time in 1970.");
        }
        BigDecimal millis =
                count.movePointLeft(3 * (List.of("s", "ms", "us", "ns").indexOf(unit) - 1));
        return Instant.ofEpochMilli(millis.toBigInteger().longValueExact())
                .plusNanos(millis.remainder(BigDecimal.ONE).movePointRight(6).longValue());
    }

    private Instant calendar(Matcher iso) {
        LocalDate date = LocalDate.of(number(iso, "year"), number(iso, "month"), number(iso, "day"));
        if (iso.group("hour") == null) {
            return date.atStartOfDay(zone).toInstant();
        }
        String fraction = Objects.requireNonNullElse(iso.group("fraction"), "");
        int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
        LocalDateTime local =
                date.atTime(LocalTime.of(number(iso, "hour"), number(iso, "minute"), number(iso, "second"), nanos));
        String offset = iso.group("offset");
        if (offset != null) {
            return local.toInstant(Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset));
        }
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.isEmpty()) {
            throw new BadInputException("'" + iso.group() + "' does not exist in " + zone
                    + ": daylight saving skips it. Add an offset, such as " + local
                    + zone.getRules().getOffset(local) + ".");
        }
        if (offsets.size() > 1) {
            throw new BadInputException(
                    "'" + iso.group() + "' is ambiguous in " + zone + ": daylight saving repeats it. Write " + local
                            + offsets.get(0) + " for the first, or " + local + offsets.get(1) + " for the second.");
        }
        return local.toInstant(offsets.get(0));
    }

    private static int number(Matcher iso, String group) {
        String digits = iso.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    private static Instant inRange(Instant time) {
        if (time.isBefore(Instant.ofEpochMilli(Long.MIN_VALUE)) || time.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE))) {
            throw new ArithmeticException("beyond epoch milliseconds");
        }
        return time;
    }
}
