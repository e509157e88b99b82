package io.backspool.cli.internal;

import io.backspool.restore.Refusal;
import io.backspool.restore.Refusal.Kind;
import io.backspool.restore.RestoreRequest;
import io.backspool.restore.RestoreRequest.Timestamps;
import io.backspool.text.internal.HumanFormat;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Words a restore's refusals, each with the flags that get past it. */
final class RefusalText {
    private static final String RESTAMP = "send other timestamps with --timestamps now";

    /** These come alone, and not from the check of the selection against the cluster. */
    private static final Set<Kind> ALONE = Set.of(
            Kind.INTERNAL_TOPIC,
            Kind.RENAME_NOT_SELECTED,
            Kind.PARTITION_TOO_HIGH,
            Kind.CONCURRENT_WRITER,
            Kind.POINT_MALFORMED,
            Kind.POINT_REPEATED);

    private RefusalText() {}

    static String of(List<Refusal> refusals, RestoreRequest request, String cluster) {
        return refusals.stream()
                        .map(refusal -> of(refusal, request.timestamps() == Timestamps.SHIFT))
                        .collect(Collectors.joining("\n"))
                + (ALONE.contains(refusals.get(0).kind()) ? "" : "\nNothing was sent to the cluster " + cluster + ".");
    }

    private static String of(Refusal refusal, boolean shifts) {
        String topic = refusal.topic();
        return switch (refusal.kind()) {
            case INTERNAL_TOPIC ->
                "Only Kafka itself writes to " + topic + ". Choose another topic with --rename "
                        + refusal.fact("source") + "=NEW.";
            case RENAME_NOT_SELECTED ->
                "--rename names '" + topic + "', which is not among the selected topics: " + refusal.fact("selected")
                        + ". It takes ARCHIVED=TARGET.";
            case PARTITION_TOO_HIGH ->
                topic + " has a partition " + number(refusal, "partition")
                        + ", and no Kafka topic has that many. Correct the records' partition field. Nothing was sent.";
            case CONCURRENT_WRITER ->
                "Something else is writing to " + topic
                        + ". Stop it and run again, or add to its records with --append. Nothing was sent.";
            case POINT_MALFORMED ->
                "--resume-at takes TOPIC-PARTITION=COUNT@OFFSET as a failed append prints it, or TOPIC-PARTITION=COUNT, and not '"
                        + refusal.fact("point") + "'.";
            case POINT_REPEATED -> "--resume-at names " + partition(refusal) + " twice. Give only the latest.";
            case POINT_MISSING ->
                "--resume-at leaves out " + partition(refusal) + ". If it has got none of its records, add "
                        + partition(refusal) + "=0.";
            case POINT_UNUSED ->
                "--resume-at names " + partition(refusal)
                        + ", which the selection has no records for. Give the options of the first run.";
            case POINT_BEYOND_SELECTION ->
                "Cannot resume at " + refusal.fact("point") + ": the selection has only "
                        + number(refusal, "selected")
                        + " for it. Give the options of the first run, with a fixed window.";
            case POINT_WITHOUT_TOPIC ->
                "Cannot resume at " + refusal.fact("point") + ": there is no such topic. Leave out --resume-at.";
            case POINT_MISMATCH ->
                "Cannot resume: " + partition(refusal)
                        + " does not have the selection's record number " + number(refusal, "count")
                        + " just before offset " + number(refusal, "offset")
                        + ". Give the options of the first run, with a fixed window. If these are, count how many of its selected records the partition holds, and give that with no offset: "
                        + partition(refusal) + "=COUNT.";
            case POINT_UNCERTAIN ->
                refusal.fact("reason")
                        + " To go on, count how many of its selected records the partition holds, and give that with no offset. Those found make "
                        + partition(refusal) + "=" + refusal.fact("count") + ".";
            case SEVERAL_GENERATIONS ->
                topic + " was recreated, and the selection has records of its generations "
                        + refusal.fact("generations")
                        + ". Choose one with --generation N, or send them one after another with --generation all.";
            case TOO_FEW_PARTITIONS ->
                topic + " has " + HumanFormat.count(refusal.number("partitions"), "partition")
                        + ", and the selection needs " + refusal.fact("needed")
                        + ". Add partitions, or spread the records with --partitioning key.";
            case NOT_EMPTY ->
                topic + " already holds up to " + HumanFormat.count(refusal.number("held"), "record")
                        + ". Finish a restore that was cut short with --resume, add to them with --append, or choose another topic with --rename "
                        + refusal.fact("source") + "=NEW.";
            case APPEND_TO_COMPACTED ->
                topic
                        + " is compacted, so the archived values would replace any newer ones of their keys. If that is what you want, add --force.";
            case KEYLESS_RECORDS ->
                topic + " is compacted, so it would reject the " + HumanFormat.count(refusal.number("count"), "record")
                        + " without a key. Restore to a topic with cleanup.policy=delete.";
            case RESUME_MISMATCH -> disagreement(refusal);
            case TIMESTAMPS_REPLACED ->
                conflict(refusal, "replace the timestamps", "accept that with --timestamps now");
            case EXPIRED -> conflict(refusal, "at once delete records that are " + duration(refusal) + " old", RESTAMP);
            case TOO_OLD -> conflict(refusal, "reject records that are " + duration(refusal) + " old", RESTAMP);
            case TOO_NEW -> tooNew(refusal, shifts);
            case TOO_LARGE -> tooLarge(refusal);
        };
    }

    private static String disagreement(Refusal refusal) {
        long held = refusal.number("held");
        long selected = refusal.number("selected");
        return "Cannot resume: " + partition(refusal) + " holds "
                + HumanFormat.count(held, "record") + ", and "
                + (held > selected
                        ? "the selection has only " + HumanFormat.number(selected) + " for it"
                        : "the last is not the one that the selection has in that place")
                + (refusal.number("start") > 0
                        ? ". If Kafka has deleted some that the first run sent, delete the topic and start again."
                                + " Otherwise give the options of the first run, with a fixed window."
                        : ". Give the options of the first run, with a fixed window, or delete the topic and start again.");
    }

    private static String conflict(Refusal refusal, String harm, String otherWay) {
        String present = refusal.fact("setting") + "=" + refusal.fact("value");
        return Boolean.parseBoolean(refusal.fact("exists"))
                ? refusal.topic() + " has " + present + ", so it would " + harm + ". Set " + refusal.fact("setting")
                        + "=" + refusal.fact("fit") + " on it, or " + otherWay + "."
                : "With --topic-config " + present + ", " + refusal.topic() + " would " + harm + ". Leave that out, or "
                        + otherWay + ".";
    }

    private static String duration(Refusal refusal) {
        return HumanFormat.duration(Duration.ofMillis(refusal.number("amount")));
    }

    private static String tooNew(Refusal refusal, boolean shifts) {
        return conflict(
                refusal,
                "reject timestamps that are " + duration(refusal) + " ahead",
                shifts ? "send each record at its time with --speed" : RESTAMP);
    }

    private static String tooLarge(Refusal refusal) {
        return conflict(
                refusal,
                "reject a record of " + HumanFormat.size(refusal.number("amount")),
                "set compression.type in --command-config if that makes it fit");
    }

    private static String partition(Refusal refusal) {
        return refusal.topic() + "-" + refusal.fact("partition");
    }

    private static String number(Refusal refusal, String fact) {
        return HumanFormat.number(refusal.number(fact));
    }
}
