package io.backspool.cli.internal;

import io.backspool.Checkpoint;
import io.backspool.internal.config.BucketPath;
import io.backspool.model.CheckpointSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code backspool checkpoint}. */
@Command(
        name = "checkpoint",
        description = "Makes a consistent copy of a store, even a live one, by hard links where it can.",
        footer = {
            "%nExamples:",
            "  backspool checkpoint --store /var/lib/backspool /var/lib/backspool-monday",
            "  backspool checkpoint --store s3://backups/kafka archive"
        })
final class CheckpointCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Option(
            names = "--store",
            paramLabel = "DIR|URL",
            converter = OptionConverters.StoreOrBucket.class,
            required = true,
            description = "The store to copy, or a bucket's URL.")
    private Path store = Path.of("");

    @Parameters(paramLabel = "DEST", description = "An empty or missing directory outside the store.")
    private Path destination = Path.of("");

    CheckpointCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        CheckpointSummary copy;
        try (ProgressLine progress = ProgressLine.of(terminal, "Copying", "partitions")) {
            copy = Checkpoint.create(store, destination, progress);
        }
        copy.problems().forEach(terminal::warn);
        terminal.say(destination + " holds " + HumanFormat.count(copy.records(), "record") + " of "
                + HumanFormat.count(copy.partitions(), "partition") + " in "
                + HumanFormat.count(copy.segments(), "segment") + ": "
                + HumanFormat.size(copy.linkedBytes()) + " linked, " + HumanFormat.size(copy.copiedBytes())
                + " copied.");
        if (copy.problems().isEmpty()) {
            return ExitCode.DONE;
        }
        terminal.error("The " + (store instanceof BucketPath ? "bucket" : "store")
                + " is damaged, and the checkpoint has what is left. Run `backspool verify --store "
                + UserText.quote(store.toString()) + "`.");
        return ExitCode.FAILED;
    }
}
