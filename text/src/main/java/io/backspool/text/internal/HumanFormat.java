package io.backspool.text.internal;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Numbers as people read them, the same in every locale. */
public final class HumanFormat {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private HumanFormat() {}

    /** With thousands apart. */
    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** A number and its noun. */
    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** A partition's name, with its generation unless that is the first. */
    public static String partition(String topic, int partition, int generation) {
        return topic + "-" + partition + (generation == 0 ? "" : " (generation " + generation + ")");
    }

    /** A length of time, cut to its two largest units. */
    public static String duration(Duration length) {
        long[] amounts = {
            length.toDays() / 365,
            length.toDays() % 365,
            length.toHoursPart(),
            length.toMinutesPart(),
            length.toSecondsPart(),
            length.toMillisPart()
        };
        String[] units = {"y", "d", "h", "m", "s", "ms"};
        int first = 0;
        while (first < amounts.length - 1 && amounts[first] == 0) {
            first++;
        }
        boolean hasSecond = first < amounts.length - 1 && amounts[first + 1] > 0;
        return amounts[first] + units[first] + (hasSecond ? " " + amounts[first + 1] + units[first + 1] : "");
    }

    /** Bytes, in the largest binary unit that they fill. */
    public static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS.get(power - 1));
    }
}
