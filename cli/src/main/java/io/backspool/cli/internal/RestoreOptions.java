package io.backspool.cli.internal;

import io.backspool.model.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The flags that say where a restore sends its records, and how. Every command loads it, so it names no library type.
 */
final class RestoreOptions {
    /** How a record's partition is chosen. */
    enum Partitioning {
        KEEP,
        KEY
    }

    /** Which timestamp a record is sent with. */
    enum Timestamps {
        KEEP,
        NOW,
        SHIFT
    }

    @Mixin
    final ClusterOptions cluster = new ClusterOptions();

    @Option(names = "--rename", paramLabel = "OLD=NEW", description = "Send a topic's records to another; repeatable.")
    Map<String, String> renames = new LinkedHashMap<>();

    @Option(names = "--append", description = "Add to a topic that already holds records.")
    boolean append;

    @Option(
            names = "--force",
            description = "With --append, add to a compacted topic too, where old values then replace newer ones.")
    boolean force;

    @Option(names = "--resume", description = "Finish a restore that was cut short. Give the same selection again.")
    boolean resume;

    @Option(
            names = "--resume-at",
            paramLabel = "POINTS",
            split = ",",
            hideParamSyntax = true,
            description = "Finish an --append that failed, from the points that it printed.")
    List<String> resumeAt = new ArrayList<>();

    @Option(
            names = "--partitioning",
            paramLabel = "HOW",
            description =
                    "keep (default): the archived partition. key: by the key's hash, as Kafka's Java producer does.")
    Partitioning partitioning = Partitioning.KEEP;

    @Option(
            names = "--timestamps",
            paramLabel = "HOW",
            description = "keep (default). now: the time of sending. shift: the first becomes now, and the rest keep"
                    + " their distance from it, divided by --speed.")
    Timestamps timestamps = Timestamps.KEEP;

    @Option(
            names = "--speed",
            paramLabel = "FACTOR",
            description =
                    "Keep the records' original pace (1), or a multiple of it (3, 0.5). Default: as fast as possible.")
    @Nullable
    Double speed;

    @Option(
            names = "--replication-factor",
            paramLabel = "N",
            description = "For the topics that are created. Default: the recorded one, or the cluster's.")
    @Nullable
    Integer replicationFactor;

    @Option(
            names = "--topic-config",
            paramLabel = "NAME=VALUE",
            description = "A setting for the topics that are created, over any recorded one; repeatable.")
    Map<String, String> topicConfig = new LinkedHashMap<>();

    @Option(
            names = "--groups",
            paramLabel = "REGEX",
            description =
                    "Set the consumer groups whose whole name matches at the first record that each had not read.")
    @Nullable
    Pattern groups;

    @Option(
            names = "--groups-at",
            paramLabel = "TIME",
            description = "Take the groups' positions as of this time. Default: --to, or the latest.")
    @Nullable
    String groupsAt;

    @Option(
            names = "--offset-map",
            paramLabel = "FILE",
            description = "Write JSON Lines that give the new offset for any old one.")
    @Nullable
    Path offsetMap;

    /** Refuses options that make no sense whatever the cluster. */
    void check() {
        if (append && resume) {
            throw new BadInputException(
                    "--resume cannot tell its own records from those that were there before, so it"
                            + " does not go with --append. Give only one, or finish an append with the --resume-at that it printed.");
        }
        if (!resumeAt.isEmpty() && !append) {
            throw new BadInputException("--resume-at finishes an --append. Give both, or use --resume.");
        }
        checkTranslation();
        if (force && !append) {
            throw new BadInputException("--force only lets --append add to a compacted topic. Give both, or neither.");
        }
        if (speed != null && !(speed > 0 && Double.isFinite(speed))) {
            throw new BadInputException("--speed must be above 0.");
        }
        if (replicationFactor != null && (replicationFactor < 1 || replicationFactor > Short.MAX_VALUE)) {
            throw new BadInputException("--replication-factor must be from 1 to the number of brokers.");
        }
    }

    private void checkTranslation() {
        if (groupsAt != null && groups == null) {
            throw new BadInputException("--groups-at says which positions --groups takes. Give both, or neither.");
        }
        if (offsetMap != null && offsetMap.toString().equals("-")) {
            throw new BadInputException("--offset-map takes a file, since the plan goes to standard output.");
        }
    }
}
