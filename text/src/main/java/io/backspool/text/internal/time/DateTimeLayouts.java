package io.backspool.text.internal.time;

import io.backspool.model.BadInputException;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A date, with or without a time of day, in one of the layouts that logs and dashboards print. */
final class DateTimeLayouts {
    private static final String MONTH = "(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
            + "|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?";
    private static final String WEEKDAY = "(?:(?<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?";
    private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?";
    private static final String YEAR = "(?<year>\\d{4})";
    private static final String SECOND = "(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?";
    private static final String HALF = "(?: ?(?<half>[ap])m)?";
    private static final String CLOCK = "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::" + SECOND + ")?" + HALF;
    private static final String ISO_CLOCK =
            "(?<hour>\\d\\d|\\d(?=:))(?::?(?<minute>\\d\\d)(?::?" + SECOND + ")?)?" + HALF;
    /** Java, Go and JavaScript add the zone's name after an offset, which has settled the matter. */
    private static final String ZONE = "(?: ?(?:(?:UTC|GMT)?(?<offset>[+-]\\d\\d?(?::?\\d\\d){0,2}|Z)"
            + "(?:\\[[^]]+]| \\([^)]+\\)| [a-z]{3,5})?|(?<zone>[a-z]{2,5}|[a-z]+/[\\w/+-]+)))?";

    private static final String THEN_CLOCK = "(?:(?:,? | @ | at |:)" + CLOCK + ZONE + ")?";

    private static final List<Pattern> LAYOUTS = Stream.of(
                    // ISO-8601, Kafka, log4j, Grafana, nginx and journalctl: 2026-12-25 09:30:15,250
                    WEEKDAY + YEAR + "(?<dash>[-/.]?)(?<month>\\d\\d)\\k<dash>(?<day>\\d\\d)(?:(?:T|,? )" + ISO_CLOCK
                            + ZONE + ")?",
                    // RFC 2822, Apache's access log and Tomcat: 25/Dec/2026:09:30:15 +0000
                    WEEKDAY + DAY + "[ /-]" + MONTH + ",?[ /-]" + YEAR + THEN_CLOCK,
                    // Kibana and JavaScript: Dec 25, 2026 @ 09:30:15.250
                    WEEKDAY + MONTH + " " + DAY + ",? " + YEAR + THEN_CLOCK,
                    // date, Apache's error log and, with no year, syslog: Fri Dec 25 09:30:15 UTC 2026
                    WEEKDAY + MONTH + " " + DAY + ",? " + CLOCK + ZONE + "(?: " + YEAR + ")?",
                    // git: Fri Dec 25 09:30:15 2026 +0100
                    WEEKDAY + MONTH + " " + DAY + " " + CLOCK + " " + YEAR + ZONE)
            .map(layout -> Pattern.compile(layout, Pattern.CASE_INSENSITIVE))
            .toList();

    private static final Set<String> UTC_NAMES = Set.of("UTC", "UT", "GMT");
    private static final int YEARS_BETWEEN_LEAP_DAYS = 8;

    private final Matcher fields;

    private DateTimeLayouts(Matcher fields) {
        this.fields = fields;
    }

    /** Finds the layout of a text whose words are one space apart. */
    static Optional<DateTimeLayouts> match(String text) {
        for (Pattern layout : LAYOUTS) {
            Matcher fields = layout.matcher(text);
            if (fields.matches()) {
                return Optional.of(new DateTimeLayouts(fields));
            }
        }
        return Optional.empty();
    }

    boolean hasYear() {
        return fields.group("year") != null;
    }

    /** The instant, in {@code zone} unless the text has its own. With no year, the last such date up to tomorrow. */
    Instant resolve(ZoneId zone, Instant now) {
        LocalDate date = hasYear()
                ? LocalDate.of(number("year"), month(), number("day"))
                : latestUpTo(LocalDate.ofInstant(now, zone).plusDays(1));
        checkWeekday(date);
        if (fields.group("hour") == null) {
            return date.atStartOfDay(zone).toInstant();
        }
        LocalDateTime local = date.atTime(clock());
        String offset = fields.group("offset");
        if (offset != null) {
            return local.toInstant(ZoneOffset.of(offset.toUpperCase(Locale.ROOT).replaceFirst("^(.)(\\d:)", "$10$2")));
        }
        String name = fields.group("zone");
        if (name == null) {
            return in(zone, local);
        }
        if (UTC_NAMES.contains(name.toUpperCase(Locale.ROOT))) {
            return local.toInstant(ZoneOffset.UTC);
        }
        return name.contains("/") ? in(ZoneId.of(name), local) : abbreviated(name, zone, local);
    }

    private LocalDate latestUpTo(LocalDate last) {
        MonthDay day = MonthDay.of(month(), number("day"));
        return IntStream.rangeClosed(0, YEARS_BETWEEN_LEAP_DAYS)
                .map(back -> last.getYear() - back)
                .filter(day::isValidYear)
                .mapToObj(day::atYear)
                .filter(date -> !date.isAfter(last))
                .findFirst()
                .orElseThrow();
    }

    private Month month() {
        String month = fields.group("month");
        return Character.isDigit(month.charAt(0)) ? Month.of(number("month")) : named(Month.values(), month);
    }

    private void checkWeekday(LocalDate date) {
        String weekday = fields.group("weekday");
        if (weekday != null && named(DayOfWeek.values(), weekday) != date.getDayOfWeek()) {
            throw new DateTimeException(date + " is a "
                    + DateTimeFormatter.ofPattern("EEEE", Locale.US).format(date));
        }
    }

    private LocalTime clock() {
        int hour = number("hour");
        String half = fields.group("half");
        if (half != null) {
            if (hour < 1 || hour > 12) {
                throw new DateTimeException("with AM or PM, the hour is from 1 to 12");
            }
            hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
        }
        String fraction = Objects.requireNonNullElse(fields.group("fraction"), "");
        int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
        return LocalTime.of(hour, number("minute"), number("second"), nanos);
    }

    private Instant in(ZoneId zone, LocalDateTime local) {
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.isEmpty()) {
            throw new BadInputException("'" + fields.group() + "' does not exist in " + zone
                    + ": daylight saving skips it. Add an offset, such as " + local
                    + zone.getRules().getOffset(local) + ".");
        }
        if (offsets.size() > 1) {
            throw new BadInputException("'" + fields.group() + "' is ambiguous in " + zone
                    + ": daylight saving repeats it. Write " + local + offsets.get(0) + " for the first, or " + local
                    + offsets.get(1) + " for the second.");
        }
        return local.toInstant(offsets.get(0));
    }

    /** CST is Chicago, Havana and Shanghai, so an abbreviation counts only if it is the given zone's at that time. */
    private Instant abbreviated(String name, ZoneId zone, LocalDateTime local) {
        DateTimeFormatter abbreviation = DateTimeFormatter.ofPattern("zzz", Locale.US);
        List<ZonedDateTime> readings = zone.getRules().getValidOffsets(local).stream()
                .map(offset -> ZonedDateTime.ofStrict(local, offset, zone))
                .filter(time -> abbreviation.format(time).equalsIgnoreCase(name))
                .toList();
        if (readings.size() != 1) {
            throw new BadInputException("'" + fields.group() + "' is ambiguous: zones share abbreviations, and '" + name
                    + "' does not fix that time in " + zone + ". Name its zone, as in --zone America/New_York,"
                    + " or write an offset, as in " + local + "-05:00.");
        }
        return readings.get(0).toInstant();
    }

    private int number(String group) {
        String digits = fields.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    private static <E extends Enum<E>> E named(E[] choices, String start) {
        return Stream.of(choices)
                .filter(choice -> choice.name().regionMatches(true, 0, start, 0, 3))
                .findFirst()
                .orElseThrow();
    }
}
