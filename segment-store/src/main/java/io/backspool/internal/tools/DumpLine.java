package io.backspool.internal.tools;

import io.backspool.model.DumpEntry;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One line of the output of {@code dump}, built field by field. */
record DumpLine(String kind, Map<String, String> fields, Optional<String> problem) implements DumpEntry {
    DumpLine {
        fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
    }

    /** A valid entry with no fields. */
    static DumpLine of(String kind) {
        return new DumpLine(kind, Map.of(), Optional.empty());
    }

    /** The zeros from a position up to the end of a file. */
    static DumpLine padding(long position, long length) {
        return of("padding").with("position", position).with("bytes", length - position);
    }

    /** The bytes from a position up to another, which cannot be read. */
    static DumpLine unreadable(long position, long end, String reason) {
        return of("unreadable")
                .with("position", position)
                .with("bytes", end - position)
                .withProblem(reason);
    }

    /** This entry with one more field. */
    DumpLine with(String name, Object value) {
        Map<String, String> more = new LinkedHashMap<>(fields);
        more.put(name, value.toString());
        return new DumpLine(kind, more, problem);
    }

    /** This entry with a problem, or with none. */
    DumpLine withProblem(@Nullable String reason) {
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
