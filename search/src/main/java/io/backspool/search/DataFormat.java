package io.backspool.search;

import io.backspool.model.BadInputException;
import io.backspool.search.internal.decode.DeclaredFormat;
import org.jspecify.annotations.Nullable;

/** The format of keys or values, for {@link Decoder#keyFormat} and {@link Decoder#valueFormat}. Immutable. */
public final class DataFormat {
    /** The default. Detects each record's format: a registry's framing, or else JSON, text or bytes, in that order. */
    public static final DataFormat AUTO = new DataFormat(null);

    final @Nullable DeclaredFormat declared;

    private DataFormat(@Nullable DeclaredFormat declared) {
        this.declared = declared;
    }

    /**
     * The format with a name: {@code auto}, {@code raw}, {@code text}, {@code json}; {@code short}, {@code int}, {@code
     * long}, {@code float} or {@code double}, as Kafka's serializers write them; or {@code avro:FILE} or {@code
     * protobuf:FILE[#MESSAGE]}, for records with no framing. It reads the file at once.
     *
     * @throws BadInputException if there is no such format, or the file is no valid schema
     */
    public static DataFormat parse(String name) {
        return name.equals("auto") ? AUTO : new DataFormat(DeclaredFormat.parse(name));
    }
}
