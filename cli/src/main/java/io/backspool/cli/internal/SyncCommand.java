package io.backspool.cli.internal;

import io.backspool.Bucket;
import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.model.BadInputException;
import io.backspool.model.Removal;
import io.backspool.model.SyncSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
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
    private static final Pattern RETENTION = Pattern.compile("(override\\.[^.]+\\.)?retention\\.(ms|bytes|policy)");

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
                    "Remove from the bucket what the retention settings do not keep. Without it, sync uploads and prints that plan.")
    private boolean expire;

    private long expiredRecords;

    SyncCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        Bucket bucket = Bucket.at(url, settings);
        // Bad input must be refused before anything is written.
        Set<String> topics = new HashSet<>();
        for (Path store : stores) {
            StoreDirectory.open(Disk.local(), store).partitions().forEach(partition -> topics.add(partition.topic()));
        }
        boolean hasRetention = settings.keySet().stream().anyMatch(RETENTION.asMatchPredicate());
        if (expire && !hasRetention) {
            throw new BadInputException("--expire needs a retention setting, such as --config retention.ms=31536000000."
                    + " A bucket does not remember the connector's.");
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
        if (hasRetention && !topics.isEmpty()) {
            applyRetention(bucket, topics);
        }
        if (problems == 0) {
            return ExitCode.DONE;
        }
        terminal.error(bucket + " may lack records, because of " + HumanFormat.count(problems, "problem") + " above.");
        return ExitCode.FAILED;
    }

    /** It follows all uploads, which may merge objects, and may have to compare with records that would expire. */
    private void applyRetention(Bucket bucket, Set<String> topics) throws IOException {
        if (expire) {
            bucket.expire(topics::contains, this::print);
        } else {
            bucket.planExpiry(topics::contains, this::print);
        }
        String records = HumanFormat.count(expiredRecords, "record");
        if (expiredRecords == 0) {
            terminal.say("Retention has nothing to remove from " + bucket + ".");
        } else if (expire) {
            terminal.say("Removed " + records + " from " + bucket + ".");
        } else {
            terminal.say("Retention would remove " + records + " from " + bucket
                    + ". None was removed: add --expire to do it.");
        }
    }

    private void print(Removal step) {
        expiredRecords += step.records();
        terminal.print(RemovalText.of(step, expire));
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
