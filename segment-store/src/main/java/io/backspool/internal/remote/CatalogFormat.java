package io.backspool.internal.remote;

import static io.backspool.internal.log.ManifestEntryFormat.readAll;
import static io.backspool.internal.log.ManifestEntryFormat.writeAll;
import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.log.ManifestEntryFormat;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.log.OffsetSet.Range;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.model.NewerFormatException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The bytes of a {@link Catalog}. Lists, texts and a generation's state are as in a manifest.
 *
 * <pre>
 * catalog    := "BSPC" version(1) id(8) commitId(8) sweptMillis(8) generation* retired* crc32c(4)
 * generation := number(4) state topicId confirmedOffset(8) nextOffset(8) judgedBelow(8) endedAt(8) expiredBelow(8)
 *               (from(8) to(8))*
 * retired    := key millis(8)
 * </pre>
 */
public final class CatalogFormat {
    private static final int MAGIC = 0x42535043;
    private static final int VERSION = 1;

    private CatalogFormat() {}

    /** A catalog's bytes. */
    public static byte[] encode(Catalog catalog) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(MAGIC);
        out.writeByte(VERSION);
        out.writeLong(catalog.id());
        out.writeLong(catalog.commitId());
        out.writeLong(catalog.sweptMillis());
        writeAll(out, catalog.generations(), generation -> write(out, generation));
        writeAll(out, catalog.retired(), retired -> {
            out.writeUTF(retired.key());
            out.writeLong(retired.millis());
        });
        out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
        return bytes.toByteArray();
    }

    private static void write(DataOutput out, CatalogGeneration generation) throws IOException {
        out.writeInt(generation.number());
        ManifestEntryFormat.write(out, generation.state());
        TopicIdLabel label = requireNonNullElse(generation.label(), new TopicIdLabel("", -1));
        out.writeUTF(label.id());
        out.writeLong(label.confirmedOffset());
        CatalogGeneration.Coverage progress = generation.progress();
        out.writeLong(progress.nextOffset());
        out.writeLong(progress.judgedBelow());
        out.writeLong(progress.endedAt());
        out.writeLong(progress.expiredBelow());
        writeAll(out, progress.covered(), range -> {
            out.writeLong(range.from());
            out.writeLong(range.to());
        });
    }

    /**
     * The catalog, unless the bytes are corrupt.
     *
     * @throws NewerFormatException if a later release wrote it
     */
    public static Optional<Catalog> decode(byte[] bytes, Object name) {
        int length = bytes.length - Integer.BYTES;
        if (length < 0 || ByteBuffer.wrap(bytes).getInt(length) != checksum(bytes, length)) {
            return Optional.empty();
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes, 0, length));
        try {
            if (in.readInt() != MAGIC) {
                return Optional.empty();
            }
            int version = in.readUnsignedByte();
            if (version > VERSION) {
                throw new NewerFormatException(name + " has format version " + version + ", and this release of"
                        + " Backspool reads up to version " + VERSION + ". Use a newer release.");
            }
            return Optional.of(new Catalog(
                    in.readLong(),
                    in.readLong(),
                    in.readLong(),
                    readAll(in, () -> readGeneration(in)),
                    readAll(in, () -> new Catalog.Retired(in.readUTF(), in.readLong()))));
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static CatalogGeneration readGeneration(DataInput in) throws IOException {
        int number = in.readInt();
        ManifestState state = ManifestEntryFormat.readState(in);
        TopicIdLabel label = new TopicIdLabel(in.readUTF(), in.readLong());
        return new CatalogGeneration(
                number,
                state,
                label.id().isEmpty() ? null : label,
                new CatalogGeneration.Coverage(
                        in.readLong(),
                        in.readLong(),
                        in.readLong(),
                        in.readLong(),
                        readAll(in, () -> new Range(in.readLong(), in.readLong()))));
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
