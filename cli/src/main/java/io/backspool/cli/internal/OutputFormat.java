package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.cli.internal.format.FormatString;
import io.backspool.cli.internal.format.FormatWriter;
import io.backspool.cli.internal.format.ShownLines;
import io.backspool.model.PartitionSummary;
import io.backspool.model.ReplayedRecord;
import io.backspool.search.Columns;
import io.backspool.search.Exporter;
import io.backspool.text.internal.RecordPrinter;
import io.backspool.text.internal.json.JsonLinesWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The format that a replay's {@link OutputOptions} name, checked and compiled. */
final class OutputFormat {
    /** Without it, Excel takes a file for the system's legacy encoding. */
    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

    private final OutputOptions options;
    private final Search search;
    private final @Nullable FormatString template;
    private final @Nullable Columns columns;

    /** Where the output goes. */
    enum Target {
        PIPE,
        TERMINAL,
        FILE
    }

    OutputFormat(OutputOptions options, Search search) {
        this.options = options;
        this.search = search;
        template = options.template();
        columns = options.columns();
    }

    /** The extension of a file in this format. */
    String extension() {
        return template != null ? "txt" : options.isCsv() ? "csv" : options.isParquet() ? "parquet" : "jsonl";
    }

    RecordPrinter open(OutputStream out, List<PartitionSummary> partitions, Target target) throws IOException {
        if (template != null) {
            FormatWriter writer = new FormatWriter(out, template, options.encoding, target == Target.TERMINAL);
            return options.decodes() ? new Decoding(Exporter.asText(writer, search.decoder())) : writer;
        }
        if (!options.decodes()) {
            return new JsonLinesWriter(out, options.encoding, partitions);
        }
        if (columns == null) {
            return new Decoding(Exporter.jsonLines(out, search.decoder(), partitions));
        }
        if (options.isParquet()) {
            return new Decoding(Exporter.parquet(out, search.decoder(), columns));
        }
        if (!options.isCsv()) {
            return new Decoding(Exporter.jsonLines(out, search.decoder(), columns));
        }
        if (target == Target.FILE) {
            out.write(BYTE_ORDER_MARK);
        }
        return new Decoding(
                Exporter.csv(target == Target.TERMINAL ? new ShownLines(out) : out, search.decoder(), columns));
    }

    private record Decoding(Exporter exporter) implements RecordPrinter {
        @Override
        public void visit(ReplayedRecord record) throws IOException {
            exporter.visit(record);
        }

        @Override
        public void flush() throws IOException {
            exporter.flush();
        }

        @Override
        public void finish() throws IOException {
            exporter.finish();
        }

        @Override
        public long undecoded() {
            return exporter.undecoded();
        }

        @Override
        public List<String> warnings() {
            return exporter.warnings();
        }

        @Override
        public void close() throws IOException {
            exporter.close();
        }
    }
}
