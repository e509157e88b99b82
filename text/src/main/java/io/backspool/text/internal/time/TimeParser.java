package io.backspool.text.internal.time;

import io.backspool.model.BadInputException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a time, and refuses one that could mean two things. Every result fits in a long of epoch milliseconds. */
public final class TimeParser {
    private static final String EXAMPLES = "2026-12-25T09:30:00Z, 2026-12-25, '15m ago', now, or epoch milliseconds";

    /** Browsers and word processors put no-break spaces in times, and syslog pads its days. */
    private static final Pattern SPACES = Pattern.compile("[\\s\\p{Z}]+");

    private static final Pattern WRAPPED = Pattern.compile("\\[(.*)]|\"(.*)\"|'(.*)'|(?:Create|LogAppend)Time: ?(.*)");
    private static final Pattern NOW_MINUS = Pattern.compile("now ?- ?([^/]+)", Pattern.CASE_INSENSITIVE);
    private static final Pattern UNIX_SECONDS = Pattern.compile("@(\\d{1,11}(?:\\.\\d{1,9})?)");
    private static final Pattern TIME_OF_DAY = Pattern.compile("\\d\\d?:\\d\\d.*");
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
            return inRange(end.minus(DurationParser.parse(duration)));
        } catch (ArithmeticException | DateTimeException e) {
            throw new BadInputException("'" + duration + "' is too long a time.");
        }
    }

    /**
     * As {@link #parse(String)}, but takes a time with no year, and refuses a bare number whose length suggests another
     * unit, or a date.
     */
    public Instant parseOption(String given) {
        String text = unwrap(given);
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
        return parse(text, true);
    }

    /** Reads a time that is to be stored, and so must name its year. A bare number is epoch milliseconds. */
    public Instant parse(String given) {
        return parse(unwrap(given), false);
    }

    private Instant parse(String text, boolean mayLackYear) {
        try {
            return inRange(read(text, mayLackYear));
        } catch (ArithmeticException | NumberFormatException e) {
            throw new BadInputException("'" + text + "' is out of range for a time.");
        } catch (DateTimeException e) {
            throw new BadInputException("'" + text + "' is not a valid time: " + e.getMessage() + ".");
        }
    }

    private Instant read(String text, boolean mayLackYear) {
        if (BARE_NUMBER.matcher(text).matches()) {
            return Instant.ofEpochMilli(Long.parseLong(text));
        }
        DateTimeLayouts written = DateTimeLayouts.match(text).orElse(null);
        if (written != null) {
            if (!mayLackYear && !written.hasYear()) {
                throw new BadInputException("'" + text + "' has no year. Write one like 2026-12-25T09:30:00Z.");
            }
            return written.resolve(zone, now);
        }
        Matcher seconds = UNIX_SECONDS.matcher(text);
        if (seconds.matches()) {
            return sinceEpoch(new BigDecimal(seconds.group(1)).movePointRight(3), "ms");
        }
        Matcher epoch = EPOCH.matcher(text);
        if (epoch.matches()) {
            return sinceEpoch(new BigDecimal(epoch.group(1)), epoch.group(2));
        }
        Matcher ago = AGO.matcher(text);
        if (ago.matches()) {
            return before(now, ago.group(1));
        }
        Matcher minus = NOW_MINUS.matcher(text);
        if (minus.matches()) {
            return before(now, minus.group(1));
        }
        if (text.equalsIgnoreCase("now")) {
            return now;
        }
        throw refuse(text);
    }

    private BadInputException refuse(String text) {
        if (TIME_OF_DAY.matcher(text).matches()) {
            return new BadInputException("'" + text + "' has no date. Write one like '" + LocalDate.ofInstant(now, zone)
                    + " " + text + "'.");
        }
        if (DAY_AND_MONTH.matcher(text).matches()) {
            return new BadInputException(
                    "'" + text + "' is ambiguous: such dates put the day first in some places, and the month in others."
                            + " Write year-month-day, such as 2026-04-03.");
        }
        return new BadInputException("'" + text + "' is not a time. Write one like " + EXAMPLES + ".");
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

    /** Drops what comes along when a time is copied: brackets, quotes, the console consumer's label and odd spaces. */
    private static String unwrap(String given) {
        String text = SPACES.matcher(given).replaceAll(" ").strip();
        Matcher wrapped = WRAPPED.matcher(text);
        return wrapped.matches() ? wrapped.replaceFirst("$1$2$3$4").strip() : text;
    }

    private static Instant inRange(Instant time) {
        if (time.isBefore(Instant.ofEpochMilli(Long.MIN_VALUE)) || time.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE))) {
            throw new ArithmeticException("beyond epoch milliseconds");
        }
        return time;
    }
}
