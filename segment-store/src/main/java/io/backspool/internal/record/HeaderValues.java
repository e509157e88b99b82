package io.backspool.internal.record;

import io.backspool.model.Header;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Reads a header's value in place for appends, which must not allocate. {@link Header#value} copies it. */
public final class HeaderValues {
    private static final VarHandle VALUE = find();

    private HeaderValues() {}

    /** The header's own array, which the caller must neither change nor hand out. */
    public static byte @Nullable [] of(Header header) {
        return (byte[]) VALUE.get(header);
    }

    /** The length of the value, or -1 if it is null. */
    public static int length(Header header) {
        byte[] value = of(header);
        return value == null ? -1 : value.length;
    }

    private static VarHandle find() {
        try {
            return MethodHandles.privateLookupIn(Header.class, MethodHandles.lookup())
                    .findVarHandle(Header.class, "value", byte[].class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Header has no field named value.", e);
        }
    }
}
