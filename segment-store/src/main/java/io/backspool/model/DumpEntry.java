package io.backspool.model;

import java.util.Map;
import java.util.Optional;

/**
 * One thing that a file holds. {@code toString} gives it on one line, as {@code backspool dump} prints it. Only the
 * store implements this interface.
 */
public interface DumpEntry {
    /** What it is, such as {@code batch}, {@code zone} or {@code padding}. */
    String kind();

    /** Its properties by name, in the order to show them. Offsets are absolute. */
    Map<String, String> fields();

    /** What is wrong with it, if anything is. */
    Optional<String> problem();
}
