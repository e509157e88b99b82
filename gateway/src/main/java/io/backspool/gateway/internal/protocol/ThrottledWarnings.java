package io.backspool.gateway.internal.protocol;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The warnings that clients can cause again and again, of which it passes on one of each kind a minute. Thread-safe. */
public final class ThrottledWarnings {
    private static final long INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final int MAX_LENGTH = 1000;

    private final Consumer<String> warnings;
    private final Map<String, Last> lastByKind = new HashMap<>();

    private record Last(long saidAt, long leftOut) {}

    public ThrottledWarnings(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    /**
     * Says a message in one line, unless one of its kind was said lately.
     *
     * @param kind is kept for ever, so it holds nothing that a client made up
     */
    public void warn(String kind, String message) {
        long now = System.nanoTime();
        Last last;
        synchronized (this) {
            last = lastByKind.get(kind);
            if (last != null && now - last.saidAt < INTERVAL_NANOS) {
                lastByKind.put(kind, new Last(last.saidAt, last.leftOut + 1));
                return;
            }
            lastByKind.put(kind, new Last(now, 0));
        }
        String line = message.length() > MAX_LENGTH ? message.substring(0, MAX_LENGTH) + "..." : message;
        String others = last == null || last.leftOut == 0 ? "" : " (" + last.leftOut + " more like it were left out.)";
        warnings.accept(CONTROL.matcher(line).replaceAll("?") + others);
    }
}
