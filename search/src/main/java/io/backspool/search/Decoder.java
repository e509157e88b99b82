package io.backspool.search;

import io.backspool.Archive;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BackspoolException;
import io.backspool.model.BadInputException;
import io.backspool.search.internal.decode.PartReader;
import io.backspool.search.internal.decode.RecordFormats;
import io.backspool.search.internal.decode.SchemaDecoders;
import io.backspool.search.internal.schema.RegistryClient;
import io.backspool.search.internal.schema.RegistrySettings;
import io.backspool.search.internal.value.Fields;
import io.backspool.search.internal.value.Part;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decodes keys and values. Immutable and thread-safe: each method that sets something returns a new decoder. It
 * remembers the schemas that it has parsed, so keep one for as long as its archive is open. A decoded value is one of:
 *
 * <ul>
 *   <li>null, {@code Boolean}, {@code byte[]}, or {@code String}, which is also an enum's name or a UUID;
 *   <li>{@code Long}, and {@code BigInteger} beyond that; {@code BigDecimal} for a decimal, or a JSON number with a
 *       fraction or an exponent; {@code Double} for a schema's floating point;
 *   <li>{@code Instant}, {@code LocalDateTime}, {@code LocalDate}, {@code LocalTime} or {@code Duration};
 *   <li>a {@code List} of values, or a {@code Map} from names to values in the order of the schema or the text.
 * </ul>
 */
public final class Decoder {
    private final Archive archive;
    final RecordFormats formats;

    private Decoder(Archive archive, RecordFormats formats) {
        this.archive = archive;
        this.formats = formats;
    }

    /** A decoder with the schemas in an archive's {@code _schemas} topic, which it reads once a record names one. */
    public static Decoder of(Archive archive) {
        return new Decoder(archive, new RecordFormats(new SchemaDecoders(archive, null), null, null));
    }

    /**
     * Asks a live registry first, and the archive for what that does not have. If the registry fails, whatever needed
     * the schema throws a {@link BackspoolException}.
     *
     * @param settings authentication, TLS and time-outs, by the names that Confluent's client gives them
     * @throws BadInputException if the URL or a setting is not valid
     */
    public Decoder schemaRegistry(URI url, Map<String, String> settings) {
        var schemas = new SchemaDecoders(archive, new RegistryClient(new RegistrySettings(url, settings)));
        return new Decoder(archive, new RecordFormats(schemas, formats.keys(), formats.values()));
    }

    /** Takes all keys to be in this format. */
    public Decoder keyFormat(DataFormat format) {
        return new Decoder(archive, new RecordFormats(formats.schemas(), format.declared, formats.values()));
    }

    /** Takes all values to be in this format. */
    public Decoder valueFormat(DataFormat format) {
        return new Decoder(archive, new RecordFormats(formats.schemas(), formats.keys(), format.declared));
    }

    /** A record's key, or null if it has none. */
    public @Nullable Object key(ArchivedRecord record) throws UndecodableException {
        return decode(record, Part.KEY);
    }

    /** A record's value, or null for a tombstone. */
    public @Nullable Object value(ArchivedRecord record) throws UndecodableException {
        return decode(record, Part.VALUE);
    }

    private @Nullable Object decode(ArchivedRecord record, Part part) throws UndecodableException {
        PartReader reader = formats.reader(part);
        return reader.load(record) ? reader.decode(Fields.ALL) : null;
    }
}
