package io.backspool.internal.segment;

import io.backspool.model.Damage;
import java.nio.file.Path;

/** The damage reported when a generation's directory is deleted. Nothing is left to tell which offsets it held. */
public record DeletedDirectoryDamage(LogLocation directory) implements Damage {
    /** The last offset that may be lost. */
    public static final long LAST_OFFSET = Long.MAX_VALUE - 1;

    @Override
    public Path file() {
        return directory.path();
    }

    @Override
    public long position() {
        return 0;
    }

    @Override
    public String reason() {
        return "its files were deleted";
    }

    @Override
    public long firstOffset() {
        return 0;
    }

    @Override
    public long lastOffset() {
        return LAST_OFFSET;
    }

    /** What a user can do about it. */
    public String advice() {
        return "Put it back from a copy, or give it up with `backspool drop --store " + directory.store() + " --topic "
                + directory.topic() + " --partition " + directory.partition() + " --generation "
                + directory.generation() + "`.";
    }

    /** The message for the user. */
    @Override
    public String toString() {
        return directory + " is missing: the files in " + directory.path() + " were deleted.";
    }
}
