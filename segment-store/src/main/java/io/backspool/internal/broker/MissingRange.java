package io.backspool.internal.broker;

import io.backspool.model.Damage;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Offsets that a broker had written, and that are in none of its logs.
 *
 * @param file the log whose end they should follow, which may itself be missing
 */
record MissingRange(Path file, long position, long firstOffset, long lastOffset) implements Damage {
    @Override
    public String reason() {
        return "a log is missing or cut short";
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT, "%s lacks offsets %,d to %,d: %s.", file.getParent(), firstOffset, lastOffset, reason());
    }
}
