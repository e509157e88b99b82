package io.backspool.internal.broker;

import io.backspool.model.Damage;
import java.nio.file.Path;
import java.util.Locale;

/**
 * The damage that {@link BrokerBatchScan} reports for offsets that a broker wrote and that none of its logs holds.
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
