package io.backspool.cli.internal;

import io.backspool.Bucket;
import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.model.SyncSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** {@code backspool sync}. */
@Command(
        name = "sync",
        description = "Uploads what a bucket lacks of a store, even a live one. Exits with 1 if anything is left.",
        footer = {
            "%nExamples:",
            "  backspool sync --store /var/lib/backspool s3://backups/kafka",
            "  backspool sync --store worker-1 --store worker-2 file:///mnt/backup",
            "  backspool sync --store archive s3://backups/kafka --config remote.s3.region=eu-west-1"
        })
final class SyncCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Option(
            names = "--store",
            paramLabel = "DIR",
            required = true,
            converter = LocalStore.class,
            description = "A store to upload; repeatable.")
    private List<Path> stores = new ArrayList<>();

    @Parameters(paramLabel = "URL", description = "The bucket: s3://bucket/prefix or file:///directory.")
    private String url = "";

    @Option(
            names = "--config",
            paramLabel = "NAME=VALUE",
            description =
                    "A remote.s3.* setting, index.format, or a retention setting, which expires the bucket's records at once; repeatable.")
    private Map<String, String> settings = new LinkedHashMap<>();

    SyncCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        Bucket bucket = Bucket.at(url, settings);
        // Bad input must be refused before anything is written.
        for (Path store : stores) {
            StoreDirectory.open(Disk.local(), store);
        }
        long problems = 0;
        for (Path store : stores.stream().distinct().toList()) {
            SyncSummary summary;
            try (ProgressLine progress = ProgressLine.of(terminal, "Uploading", "partitions")) {
                summary = bucket.sync(store, progress);
            }
            summary.problems().forEach(terminal::warn);
            problems += summary.problems().size();
            terminal.say(describe(store, bucket, summary));
        }
        if (problems == 0) {
            return ExitCode.DONE;
        }
        terminal.error(bucket + " may lack records, because of " + HumanFormat.count(problems, "problem") + " above.");
        return ExitCode.FAILED;
    }

    private static String describe(Path store, Bucket bucket, SyncSummary summary) {
        String partitions = HumanFormat.count(summary.partitions(), "partition") + " of " + store;
        if (summary.bytes() == 0 && summary.problems().isEmpty()) {
            return "Nothing to upload: " + bucket + " is up to date with " + partitions + ".";
        }
        return "Uploaded " + HumanFormat.count(summary.records(), "record") + " (" + HumanFormat.size(summary.bytes())
                + ") from " + partitions + " to " + bucket + ".";
    }

    /** A URL here means that the two places are swapped, or that the user wants a download. */
    static final class LocalStore implements ITypeConverter<Path> {
        @Override
        public Path convert(String text) {
            if (BucketAddress.isUrl(text)) {
                throw new TypeConversionException(
                        "'" + text + "' is a URL, and sync uploads a local store: write"
                                + " `backspool sync --store DIR URL`. To download a bucket, use `backspool checkpoint --store URL DIR`.");
            }
            return OptionConverters.toPath(text);
        }
    }
}
