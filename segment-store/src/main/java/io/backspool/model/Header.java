package io.backspool.model;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.access.HeaderValues;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One header of a record. Immutable. */
public final class Header {
    static {
        HeaderValues.register(header -> ((Header) header).value);
    }

    private final String name;

    private final byte @Nullable [] value;

    private Header(String name, byte @Nullable [] value) {
        this.name = requireNonNull(name, "name");
        this.value = value;
    }

    /** A header with a copy of the value. A null value is distinct from an empty one. */
    public static Header of(String name, byte @Nullable [] value) {
        return new Header(name, value == null ? null : value.clone());
    }

    /** The name. */
    public String name() {
        return name;
    }

    /** A copy of the value, or null. */
    public byte @Nullable [] value() {
        return value == null ? null : value.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Header that && name.equals(that.name) && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + Arrays.hashCode(value);
    }

    @Override
    public String toString() {
        return name + "=" + ArchivedRecord.preview(value);
    }
}
