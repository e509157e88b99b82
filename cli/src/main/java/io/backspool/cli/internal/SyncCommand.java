package io.backspool.cli.internal;

import static java.util.stream.Collectors.groupingBy;

import io.backspool.Bucket;
import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.Removal;
import io.backspool.model.SyncSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
            "  backspool sync --store archive s3://backups/kafka --config remote.s3.region=eu-west-1",
            "  backspool sync --store archive s3://backups/kafka --config retention.ms=31536000000 --expire"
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
            description = "A remote.s3.* setting, index.format, or a retention setting for the bucket; repeatable.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = "--expire",
            description =
                    "Remove from the bucket what the retention settings do not keep. Without this, it is only printed.")
    private boolean expire;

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
        Map<TopicPartition, List<Removal>> plans = new TreeMap<>();
        long removed = 0;
        for (Path store : stores.stream().distinct().toList()) {
            SyncSummary summary;
            try (ProgressLine progress = ProgressLine.of(terminal, "Uploading", "partitions")) {
                summary = expire ? bucket.syncAndExpire(store, progress) : bucket.sync(store, progress);
            }
            summary.problems().forEach(terminal::warn);
            problems += summary.problems().size();
            terminal.say(describe(store, bucket, summary));
            if (expire) {
                removed += print(summary.removals());
            } else {
                // A later store's plan for a partition includes an earlier one's.
                plans.putAll(summary.removals().stream()
                        .collect(groupingBy(step -> new TopicPartition(step.topic(), step.partition()))));
            }
        }
        if (expire) {
            terminal.say("Removed " + HumanFormat.count(removed, "record") + " from " + bucket + ".");
        } else if (!plans.isEmpty()) {
            long due = print(plans.values().stream().flatMap(List::stream).toList());
            terminal.say("Retention would remove " + HumanFormat.count(due, "record") + " from " + bucket
                    + ". None was removed: add --expire to do it.");
        }
        if (problems == 0) {
            return ExitCode.DONE;
        }
        terminal.error(bucket + " may lack records, because of " + HumanFormat.count(problems, "problem") + " above.");
        return ExitCode.FAILED;
    }

    /** Returns the number of records. */
    private long print(List<Removal> steps) {
        steps.forEach(step -> terminal.print(RemovalText.of(step, expire)));
        return steps.stream().mapToLong(Removal::records).sum();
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
