package io.backspool.model;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a file holds.
 *
 * @param kind such as {@code batch}, {@code zone} or {@code padding}
 * @param fields its properties by name, in the order to show them; offsets are absolute
 * @param problem what is wrong with it
 */
public record DumpEntry(String kind, Map<String, String> fields, Optional<String> problem) {
    /** Copies the fields. */
    public DumpEntry {
        fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
    }

    /** A sound entry with no fields. */
    public static DumpEntry of(String kind) {
        return new DumpEntry(kind, Map.of(), Optional.empty());
    }

    /** This entry with one more field. */
    public DumpEntry with(String name, Object value) {
        Map<String, String> more = new LinkedHashMap<>(fields);
        more.put(name, value.toString());
        return new DumpEntry(kind, more, problem);
    }

    /** This entry with a problem, or with none. */
    public DumpEntry withProblem(@Nullable String reason) {
        return new DumpEntry(kind, fields, Optional.ofNullable(reason));
    }

    /** The entry on one line. */
    @Override
    public String toString() {
        StringBuilder line = new StringBuilder(kind);
        fields.forEach(
                (name, value) -> line.append(' ').append(name).append('=').append(value));
        problem.ifPresent(reason -> line.append(" PROBLEM: ").append(reason));
        return line.toString();
    }
}
