package io.backspool.text.internal.json;

import io.backspool.model.BadInputException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Judges the fields of a line that a record has no place for: it refuses the line, or warns of what is dropped. */
final class UnknownFields {
    private static final int MAX_NAMES = 1000;

    private final Consumer<String> warnings;
    private final Set<String> ofLine = new LinkedHashSet<>();
    private final Set<String> reported = new HashSet<>();

    /** The listener must pass on each warning only once. */
    UnknownFields(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    void startLine() {
        ofLine.clear();
    }

    void add(String name, boolean isNull) {
        switch (name) {
            // kcat names the broker that served the record, which is no part of it.
            case "broker" -> {}
            case "key_error", "payload_error" -> {
                if (!isNull) {
                    throw new BadInputException(
                            "The line has " + quoted(name) + ": kcat could not decode the record,"
                                    + " and printed null in place of its bytes. Run kcat without -s, and import with --raw-bytes.");
                }
            }
            case "key_schema_id", "value_schema_id" -> {
                if (!isNull) {
                    warnings.accept(
                            quoted(name) + " is dropped. It shows that kcat has decoded Avro, so the record gets"
                                    + " JSON text and not the original bytes. For those, run kcat without -s, and import with"
                                    + " --raw-bytes.");
                }
            }
            default -> {
                if (ofLine.add(name) && ofLine.size() > MAX_NAMES) {
                    throw new BadInputException("The line has more than " + MAX_NAMES + " unknown fields.");
                }
            }
        }
    }

    /**
     * Judges the fields that were added since the line's start.
     *
     * @param isGiven whether the line, or an option, gives a field
     * @param hasPayload whether the line is sure to hold a record's value. If not, it may be a bare event.
     */
    void endLine(Predicate<RecordField> isGiven, boolean hasPayload) {
        if (ofLine.isEmpty()) {
            return;
        }
        refuseMisnamed(isGiven);
        if (!hasPayload) {
            throw new BadInputException(
                    ofLine.contains("value_size")
                            ? "The line has \"value_size\" in place of its value. Run rpk without --meta-only."
                            : "Unknown field " + quoted(ofLine.iterator().next()) + ", and no \"payload\". Rename the"
                                    + " value's field to that; or, to store whole lines as values, wrap them:"
                                    + " jq -c '{payload: .}'.");
        }
        List<String> fresh = new ArrayList<>();
        for (String name : ofLine) {
            if (reported.size() < MAX_NAMES && reported.add(name)) {
                fresh.add(quoted(name));
            } else if (!reported.contains(name)) {
                warnings.accept("More than " + MAX_NAMES + " unknown fields are dropped. The rest are not listed.");
            }
        }
        if (!fresh.isEmpty()) {
            warnings.accept("These unknown fields are dropped: " + String.join(", ", fresh) + ".");
        }
    }

    private void refuseMisnamed(Predicate<RecordField> isGiven) {
        List<String> renames = new ArrayList<>();
        for (String name : ofLine) {
            RecordField meant = RecordField.meantBy(name);
            RecordField field = meant == null ? RecordField.resembledBy(name) : meant;
            if (field != null && (meant != null || !isGiven.test(field))) {
                renames.add(quoted(name) + " to " + field.quoted());
            }
        }
        if (!renames.isEmpty()) {
            throw new BadInputException("Unknown fields seem to hold part of the record. Rename "
                    + String.join(", ", renames) + "; or remove what is no part of it.");
        }
    }

    private static String quoted(String name) {
        return '"' + name + '"';
    }
}
