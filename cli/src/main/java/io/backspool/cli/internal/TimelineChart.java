package io.backspool.cli.internal;

import io.backspool.model.Timeline;
import io.backspool.model.Timeline.Interval;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.time.TimePrinter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Draws a timeline with a row for each interval, labelled with a time that {@code --from} and {@code --to} accept. */
final class TimelineChart {
    private static final String EIGHTHS = "▏▎▍▌▋▊▉█";
    private static final int SHORTEST_BAR = 4;

    private TimelineChart() {}

    static String draw(Timeline timeline, TimePrinter times, int columns) {
        List<Interval> rows = timeline.intervals();
        long peak = rows.stream().mapToLong(Interval::records).max().orElse(0);
        int timeWidth = rows.stream()
                .mapToInt(row -> times.print(row.start()).length())
                .max()
                .orElse(0);
        int countWidth = HumanFormat.number(peak).length();
        int room = Math.max(SHORTEST_BAR, columns - timeWidth - countWidth - 4);
        String format = "%-" + timeWidth + "s  %" + countWidth + "s %s";
        StringBuilder chart = new StringBuilder();
        for (Interval row : rows) {
            Duration length = Duration.between(row.start(), row.end());
            String mark =
                    length.compareTo(timeline.bucket()) > 0 ? silence(length, room) : bar(row.records(), peak, room);
            chart.append(String.format(
                                    Locale.ROOT,
                                    format,
                                    times.print(row.start()),
                                    HumanFormat.number(row.records()),
                                    mark)
                            .stripTrailing())
                    .append('\n');
        }
        return chart.toString();
    }

    private static String silence(Duration length, int room) {
        String words = "⋮ nothing for " + HumanFormat.duration(length);
        return words.length() <= room ? words : "⋮";
    }

    /** Rounds up, so that a single record never looks like none. */
    private static String bar(long records, long peak, int room) {
        int eighths = (int) Math.ceil((double) records / peak * room * 8);
        return "█".repeat(eighths / 8) + (eighths % 8 == 0 ? "" : EIGHTHS.substring(eighths % 8 - 1, eighths % 8));
    }
}
