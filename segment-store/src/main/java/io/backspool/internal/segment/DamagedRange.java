package io.backspool.internal.segment;

import io.backspool.model.Damage;
import java.nio.file.Path;
import java.util.Locale;

/** The bytes of a log that cannot be read, and the offsets that they held. */
public record DamagedRange(Path file, long position, String reason, long firstOffset, long lastOffset)
        implements Damage {
    /** The damage in words. */
    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%s is damaged at byte %,d (%s, offsets %,d to %,d).",
                file,
                position,
                reason,
                firstOffset,
                lastOffset);
    }
}
