package io.backspool.internal.access;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a {@code Header}'s value in place for appends, which must not allocate. Its public accessor makes a copy. */
public final class HeaderValues {
    private static Function<Object, byte @Nullable []> accessor = header -> {
        throw new IllegalArgumentException("Not a header: " + header);
    };

    private HeaderValues() {}

    /** Called once, as the class {@code Header} is initialised, and so before any header exists. */
    public static void register(Function<Object, byte @Nullable []> values) {
        accessor = values;
    }

    /** The header's own array, which the caller must neither change nor hand out. */
    public static byte @Nullable [] of(Object header) {
        return accessor.apply(header);
    }
}
