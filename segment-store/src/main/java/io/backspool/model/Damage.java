package io.backspool.model;

import java.nio.file.Path;
import java.util.Locale;

/**
 * A place where stored records cannot be read.
 *
 * @param file the log
 * @param position the byte at which the damage starts
 * @param reason what is wrong there
 * @param firstOffset the first offset that may be lost
 * @param lastOffset the last offset that may be lost
 */
public record Damage(Path file, long position, String reason, long firstOffset, long lastOffset) {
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
