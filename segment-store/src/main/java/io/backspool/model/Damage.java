package io.backspool.model;

import java.nio.file.Path;

/**
 * A place where stored records cannot be read. {@code toString} gives it in words. Only the store implements this
 * interface.
 */
public interface Damage {
    /** The log, or the directory if all of a generation is lost. */
    Path file();

    /** The byte at which the damage starts. */
    long position();

    /** What is wrong there, in words. */
    String reason();

    /** The first offset that may be lost. */
    long firstOffset();

    /** The last offset that may be lost. It is below the first if no record is. */
    long lastOffset();
}
