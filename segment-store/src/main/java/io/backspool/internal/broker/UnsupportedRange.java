package io.backspool.internal.broker;

import io.backspool.model.Damage;
import java.nio.file.Path;
import java.util.Locale;

/** The damage reported for intact offsets of a broker's log in a message format that Backspool does not read. */
record UnsupportedRange(Path file, long position, String reason, long firstOffset, long lastOffset) implements Damage {
    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%s holds offsets %,d to %,d, from byte %,d, in %s. To archive them, consume them from a broker.",
                file,
                firstOffset,
                lastOffset,
                position,
                reason);
    }
}
