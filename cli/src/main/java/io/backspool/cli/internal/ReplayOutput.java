package io.backspool.cli.internal;

import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.BackspoolException;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.RecordPrinter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints a replay to standard output, or to the file that {@code --output} names. */
final class ReplayOutput {
    private final Terminal terminal;
    private final OutputFormat format;
    private final @Nullable Path file;
    private final Search search;
    private long undecoded;

    /** Checks the format and the columns, and reads nothing. */
    ReplayOutput(Terminal terminal, OutputOptions options, Search search) {
        this.terminal = terminal;
        format = new OutputFormat(options, search);
        file = options.file();
        this.search = search;
    }

    /** Prints all records, and returns how many. */
    long print(Replay replay, Query query, List<PartitionSummary> partitions) throws IOException {
        if (file == null) {
            var target = terminal.screen().showsOutput() ? OutputFormat.Target.TERMINAL : OutputFormat.Target.PIPE;
            return print(replay, query, partitions, terminal.out(), target);
        }
        try (OutputFile out = new OutputFile(file)) {
            long records = print(replay, query, partitions, out, OutputFormat.Target.FILE);
            out.publish();
            return records;
        }
    }

    /** How many records were printed without something that could not be decoded or computed. */
    long undecoded() {
        return undecoded;
    }

    private long print(
            Replay replay, Query query, List<PartitionSummary> partitions, OutputStream to, OutputFormat.Target target)
            throws IOException {
        try (AsyncOutputStream out = new AsyncOutputStream(to);
                RecordPrinter printer = format.open(out, partitions, target);
                ProgressLine progress = file == null
                        ? ProgressLine.ofOutput(terminal, "Replaying")
                        : ProgressLine.of(terminal, "Replaying", "records")) {
            ReplayPrinter run = new ReplayPrinter(replay, query, printer, progress, () -> {
                terminal.warnOnce(search.warnings());
                terminal.warnOnce(printer.warnings());
            });
            long records = run.run();
            if (!run.wasInterrupted()) {
                printer.finish();
            } else if (file != null) {
                throw new BackspoolException("Interrupted. " + file + " was not written.");
            }
            undecoded = printer.undecoded();
            return records;
        }
    }
}
