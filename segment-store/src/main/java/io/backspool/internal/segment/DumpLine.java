package io.backspool.internal.segment;

import io.backspool.model.DumpEntry;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One line of the output of {@code dump}, built field by field. */
public record DumpLine(String kind, Map<String, String> fields, Optional<String> problem) implements DumpEntry {
    /** Copies the fields. */
    public DumpLine {
        fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
    }

    /** A valid entry with no fields. */
    public static DumpLine of(String kind) {
        return new DumpLine(kind, Map.of(), Optional.empty());
    }

    /** This entry with one more field. */
    public DumpLine with(String name, Object value) {
        Map<String, String> more = new LinkedHashMap<>(fields);
        more.put(name, value.toString());
        return new DumpLine(kind, more, problem);
    }

    /** This entry with a problem, or with none. */
    public DumpLine withProblem(@Nullable String reason) {
        return new DumpLine(kind, fields, Optional.ofNullable(reason));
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
