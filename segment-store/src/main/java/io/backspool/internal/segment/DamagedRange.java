package io.backspool.internal.segment;

import io.backspool.model.Damage;
import java.nio.file.Path;
import java.util.Locale;

/** Offsets that a log should hold and cannot supply, as replay and verify report them. */
public record DamagedRange(Path file, long position, String reason, long firstOffset, long lastOffset, String message)
        implements Damage {
    /** The last offset of a deleted directory, since nothing is left to tell which offsets it held. */
    public static final long LAST_DELETED_OFFSET = Long.MAX_VALUE - 1;

    /** Corrupt bytes of a log file. */
    public DamagedRange(Path file, long position, String reason, long first, long last) {
        this(
                file,
                position,
                reason,
                first,
                last,
                String.format(
                        Locale.ROOT,
                        "%s is damaged at byte %,d (%s, offsets %,d to %,d).",
                        file,
                        position,
                        reason,
                        first,
                        last));
    }

    /** Offsets that a broker wrote and that none of its logs holds. They should follow the end of this one. */
    public static Damage ofMissingLog(Path file, long length, long first, long last) {
        String reason = "a log is missing or cut short";
        String message =
                String.format(Locale.ROOT, "%s lacks offsets %,d to %,d: %s.", file.getParent(), first, last, reason);
        return new DamagedRange(file, length, reason, first, last, message);
    }

    /** A generation whose directory was deleted. */
    public static Damage ofDeletion(LogLocation log) {
        String message = log + " is missing: " + log.whyMissing() + ".";
        return new DamagedRange(log.path(), 0, "its files were deleted", 0, LAST_DELETED_OFFSET, message);
    }

    @Override
    public String toString() {
        return message;
    }
}
