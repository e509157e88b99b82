package io.backspool.search;

import io.backspool.Replay;
import io.backspool.model.PartitionSummary;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import io.backspool.search.internal.export.ColumnsWriter;
import io.backspool.search.internal.export.CsvRowWriter;
import io.backspool.search.internal.export.DecodedLinesWriter;
import io.backspool.search.internal.export.DecodedTextWriter;
import io.backspool.search.internal.export.JsonRowWriter;
import io.backspool.search.internal.export.ParquetRowWriter;
import io.backspool.search.internal.export.RecordWriter;
import io.backspool.search.internal.export.RowWriter;
import io.backspool.text.internal.HumanFormat;
import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the records of a replay, decoded. Pass it to {@link Replay#scan}, and then call {@link #finish}. It is for one
 * thread, and never closes the stream.
 *
 * <pre>{@code
 * try (Exporter csv = Exporter.csv(out, Decoder.of(archive), Columns.parse("timestamp, value.amount"))) {
 *   replay.scan(csv);
 *   csv.finish();
 * }
 * }</pre>
 */
public final class Exporter implements RecordVisitor, Flushable, Closeable {
    private final RecordWriter writer;
    private long undecoded;
    private @Nullable String firstFailure;

    private Exporter(RecordWriter writer) {
        this.writer = writer;
    }

    /**
     * Writes the lines of {@code replay --decode}.
     *
     * @param partitions those of the replay. A line names its generation if its partition has several.
     */
    public static Exporter jsonLines(OutputStream out, Decoder decoder, List<PartitionSummary> partitions)
            throws IOException {
        return new Exporter(new DecodedLinesWriter(out, decoder.formats, partitions));
    }

    /** Writes a JSON object of the columns on each line. */
    public static Exporter jsonLines(OutputStream out, Decoder decoder, Columns columns) throws IOException {
        return ofRows(decoder, columns, new JsonRowWriter(out, columns.list.names()));
    }

    /** Writes CSV in UTF-8, with a header row. Text that a spreadsheet would run or convert gets a leading apostrophe. */
    public static Exporter csv(OutputStream out, Decoder decoder, Columns columns) throws IOException {
        return ofRows(decoder, columns, new CsvRowWriter(out, columns.list.names()));
    }

    /**
     * Writes Parquet. A column's type has to fit all its values, so the rows wait in a compressed file under {@code
     * java.io.tmpdir}, and {@link #finish} writes them.
     */
    public static Exporter parquet(OutputStream out, Decoder decoder, Columns columns) throws IOException {
        return ofRows(decoder, columns, new ParquetRowWriter(out, columns.list.names(), columns.list.samples()));
    }

    /** Shows each record to a visitor with its key and value as text: JSON, or a lone value without quotes. */
    public static <V extends RecordVisitor & Flushable> Exporter asText(V visitor, Decoder decoder) {
        return new Exporter(new DecodedTextWriter(visitor, visitor, decoder.formats));
    }

    private static Exporter ofRows(Decoder decoder, Columns columns, RowWriter rows) {
        return new Exporter(new ColumnsWriter(columns.list, decoder.formats, rows));
    }

    @Override
    public void visit(ReplayedRecord record) throws IOException {
        String failure = writer.write(record);
        if (failure != null && undecoded++ == 0) {
            firstFailure = "The record of "
                    + HumanFormat.partition(record.topic(), record.partition(), record.generation()) + " at offset "
                    + HumanFormat.number(record.offset()) + " is not written in full: "
                    + failure.replaceAll("(?s)(.{500}).+", "$1…")
                            .replaceAll("\\R", " ")
                            .replaceFirst("\\.?$", ".");
        }
    }

    @Override
    public void idle() throws IOException {
        flush();
    }

    @Override
    public void flush() throws IOException {
        writer.flush();
    }

    /** Completes the output. Without this call, no Parquet is written. */
    public void finish() throws IOException {
        writer.finish();
    }

    /**
     * How many records had something that could not be decoded or computed. A column is then null, and a whole key or
     * value stays as it was archived.
     */
    public long undecoded() {
        return undecoded;
    }

    /** The first undecoded record, and what looks mistaken, such as a field that no record had. Ask at the end. */
    public List<String> warnings() {
        return Stream.concat(Stream.ofNullable(firstFailure), writer.warnings().stream())
                .toList();
    }

    /** Removes any temporary file. */
    @Override
    public void close() throws IOException {
        writer.close();
    }
}
