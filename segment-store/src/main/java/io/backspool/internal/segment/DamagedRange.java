package io.backspool.internal.segment;

import io.backspool.model.Damage;
import java.nio.file.Path;
import java.util.Locale;

/** A corrupt byte range of a log file and the offsets that it held, as replay and verify report it. */
public record DamagedRange(Path file, long position, String reason, long firstOffset, long lastOffset)
        implements Damage {
    /** The message for the user. */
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
