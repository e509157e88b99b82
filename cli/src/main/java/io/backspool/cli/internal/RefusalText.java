package io.backspool.cli.internal;

import static io.backspool.text.internal.HumanFormat.count;
import static io.backspool.text.internal.HumanFormat.number;

import io.backspool.restore.RestoreRefusal;
import io.backspool.restore.ResumePoint;
import io.backspool.text.internal.HumanFormat;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Words a restore's refusals, each with the flags that get past it. */
final class RefusalText {
    private static final int MAX_LINES_OF_A_KIND = 10;
    private static final String RESTAMP = "send other timestamps with --timestamps now";
    private static final String COUNT_THEM =
            "count how many of its selected records the partition holds, and give that with no offset";

    /** For each kind of refusal, what words all those of it that a restore has met. */
    private final Map<Class<?>, Function<List<RestoreRefusal>, String>> wordings = new HashMap<>();

    private RefusalText(boolean shifts) {
        addSelection();
        addTarget(shifts);
        addResume();
        addGroups();
    }

    static String of(List<RestoreRefusal> refusals, boolean shifts, String cluster) {
        RefusalText text = new RefusalText(shifts);
        Map<Class<?>, List<RestoreRefusal>> byKind = refusals.stream()
                .collect(Collectors.groupingBy(RestoreRefusal::getClass, LinkedHashMap::new, Collectors.toList()));
        return byKind.values().stream().map(alike -> text.ofKind(alike) + "\n").collect(Collectors.joining())
                + "Nothing was sent to the cluster " + cluster + ".";
    }

    private String ofKind(List<RestoreRefusal> alike) {
        Function<List<RestoreRefusal>, String> wording =
                wordings.get(alike.get(0).getClass());
        if (wording == null) {
            throw new IllegalArgumentException("No words for " + alike.get(0));
        }
        return wording.apply(alike);
    }

    /** A restore of a whole cluster can meet one refusal in every topic, and one line then names them all. */
    private <R extends RestoreRefusal> void together(Class<R> kind, Function<List<R>, String> line) {
        wordings.put(kind, alike -> line.apply(alike.stream().map(kind::cast).toList()));
    }

    /** Refusals with facts of their own get a line each. */
    private <R extends RestoreRefusal> void each(Class<R> kind, Function<R, String> line) {
        together(kind, alike -> {
            int shown = Math.min(alike.size(), MAX_LINES_OF_A_KIND);
            List<R> rest = alike.subList(shown, alike.size());
            return alike.stream().limit(shown).map(line).collect(Collectors.joining("\n"))
                    + (rest.isEmpty() ? "" : "\nThere are more refusals like these for " + topics(rest) + ".");
        });
    }

    private void addSelection() {
        together(
                RestoreRefusal.RemoteOnly.class,
                alike -> "Some of the selected records of "
                        + UserText.some(alike.stream()
                                .map(remote -> remote.topic() + "-" + remote.partition())
                                .toList())
                        + " are only in the bucket. Add "
                        + alike.stream()
                                .map(remote -> "--store " + UserText.quote(remote.url()))
                                .distinct()
                                .collect(Collectors.joining(" "))
                        + ", or restore without them with --skip-damaged.");
        each(
                RestoreRefusal.RenameNotSelected.class,
                rename -> "--rename names '" + rename.topic() + "', which is not among the selected topics: "
                        + String.join(", ", rename.selected()) + ". It takes ARCHIVED=TARGET.");
        each(
                RestoreRefusal.PartitionTooHigh.class,
                high -> high.topic() + " has a partition " + number(high.partition())
                        + ", and no Kafka topic has that many. Correct the records' partition field.");
        each(
                RestoreRefusal.SeveralGenerations.class,
                several -> several.topic() + " was recreated, and the selection has records of its generations "
                        + several.generations().stream().map(String::valueOf).collect(Collectors.joining(", "))
                        + ". Choose one with --generation N, or send them one after another with --generation all.");
        each(
                RestoreRefusal.MixedLives.class,
                mixed -> mixed.topic() + " was recreated, and its generation " + mixed.generation()
                        + " has records of two lives, since each partition of each store counts its own. The other's are in"
                        + " partition "
                        + UserText.some(
                                mixed.partitions().stream().map(String::valueOf).toList())
                        + ". Select one life with --partition and --store, or"
                        + " send both with --generation all.");
    }

    private void addTarget(boolean shifts) {
        each(
                RestoreRefusal.InternalTopic.class,
                internal -> "Only Kafka itself writes to " + internal.topic() + ". Choose another topic with --rename "
                        + internal.source() + "=NEW.");
        each(
                RestoreRefusal.ConcurrentWriter.class,
                refusal -> "Something else is writing to " + refusal.topic()
                        + ". Stop it and run again, or add to its records with --append.");
        each(
                RestoreRefusal.TooFewPartitions.class,
                few -> few.topic() + " has " + count(few.partitions(), "partition") + ", and the selection needs "
                        + few.needed() + ". Add partitions, or spread the records with --partitioning key.");
        together(RestoreRefusal.NotEmpty.class, RefusalText::ofNotEmpty);
        together(
                RestoreRefusal.AppendToCompacted.class,
                alike -> topics(alike) + (alike.size() == 1 ? " is" : " are")
                        + " compacted, so the archived values would replace any newer ones of their keys. If that is what you want, add --force.");
        each(
                RestoreRefusal.KeylessRecords.class,
                keyless -> keyless.topic() + " is compacted, so it would reject the " + count(keyless.count(), "record")
                        + " without a key. Restore to a topic with cleanup.policy=delete.");
        each(RestoreRefusal.HarmfulSetting.class, harmful -> ofSetting(harmful, shifts));
    }

    private void addResume() {
        each(RestoreRefusal.ResumeMismatch.class, RefusalText::ofMismatch);
        each(RestoreRefusal.BadResumePoint.class, RefusalText::ofPoint);
        each(
                RestoreRefusal.UncertainResumePoint.class,
                uncertain -> uncertain.reason() + " To go on, " + COUNT_THEM + ". Those found make "
                        + partition(uncertain.found()) + "=" + uncertain.found().count() + ".");
    }

    private void addGroups() {
        each(
                RestoreRefusal.Untranslatable.class,
                departs ->
                        "--groups and --offset-map need each partition's records in their old order, with no others among"
                                + " them, so they do not go with "
                                + switch (departs.departure()) {
                                    case TIME_ORDER -> "--order time. Leave that out.";
                                    case PARTITIONED_BY_KEY -> "--partitioning key. Leave that out.";
                                    case MERGED_TOPICS ->
                                        "several topics in " + departs.topic() + ". --rename each to its own.";
                                    case ALL_GENERATIONS -> "--generation all. Choose one generation.";
                                    case APPEND ->
                                        "--append. Restore to an empty topic, or finish a restore with --resume.";
                                });
        each(
                RestoreRefusal.NoCommitsRecorded.class,
                none -> none.hasLater()
                        ? "The archive has no snapshot from that time or before, so it does not know where the groups stood."
                                + " Give a later --groups-at, or leave out --groups."
                        : "The archive has no snapshots and no __consumer_offsets, so it does not know where the groups"
                                + " stood. Add a broker's log directory as another --store, or leave out --groups. For the"
                                + " future, give the connector source.admin.bootstrap.servers, or run backspool snapshot.");
        each(
                RestoreRefusal.NoGroupMatches.class,
                none -> "No group with commits in the selected topics matches '" + none.pattern()
                        + "' with its whole name. Known groups: " + UserText.some(none.known()) + ".");
        together(
                RestoreRefusal.GroupsHaveMembers.class,
                alike -> "Cannot set " + groups(alike, RestoreRefusal.GroupsHaveMembers::groups)
                        + " in " + topics(alike)
                        + ": a group that has members cannot be set. Stop those consumers, or narrow --groups.");
        together(
                RestoreRefusal.GroupsMovedOn.class,
                alike -> "Resuming would rewind " + groups(alike, RestoreRefusal.GroupsMovedOn::groups)
                        + " in " + topics(alike)
                        + ". If the applications have gone on from the restore, leave them out of --groups. If they began"
                        + " too early, delete their commits with kafka-consumer-groups.sh --delete-offsets.");
        together(
                RestoreRefusal.CommitsOfOtherGeneration.class,
                alike -> topics(alike) + (alike.size() == 1 ? " was" : " were") + " recreated, and the commits of "
                        + groups(alike, RestoreRefusal.CommitsOfOtherGeneration::groups)
                        + " are from another generation than the one that is restored. Choose theirs with --generation N,"
                        + " choose another time with --groups-at, or narrow --groups.");
    }

    private static String ofNotEmpty(List<RestoreRefusal.NotEmpty> alike) {
        String ways = ". Finish a restore that was cut short with --resume, add to them with --append, or choose ";
        RestoreRefusal.NotEmpty first = alike.get(0);
        return alike.size() == 1
                ? first.topic() + " already holds up to " + count(first.held(), "record") + ways
                        + "another topic with --rename " + first.source() + "=NEW."
                : "Each of these topics already holds records: " + topics(alike) + ways
                        + "other topics with --rename ARCHIVED=NEW.";
    }

    private static String topics(List<? extends RestoreRefusal> alike) {
        return UserText.some(alike.stream().map(RestoreRefusal::topic).toList());
    }

    private static <R extends RestoreRefusal> String groups(List<R> alike, Function<R, List<String>> groupsOf) {
        List<String> names = alike.stream()
                .map(groupsOf)
                .flatMap(List::stream)
                .distinct()
                .sorted()
                .toList();
        return (names.size() == 1 ? "the group " : "the groups ") + UserText.some(names);
    }

    private static String ofMismatch(RestoreRefusal.ResumeMismatch refusal) {
        return "Cannot resume: " + refusal.topic() + "-" + refusal.partition() + " holds "
                + count(refusal.held(), "record") + ", and "
                + (refusal.held() > refusal.selected()
                        ? "the selection has only " + number(refusal.selected()) + " for it"
                        : "the last is not the one that the selection has in that place")
                + (refusal.start() > 0
                        ? ". If Kafka has deleted some that the first run sent, delete the topic and start again."
                                + " Otherwise give the options of the first run, with a fixed window."
                        : ". Give the options of the first run, with a fixed window, or delete the topic and start again.");
    }

    private static String ofPoint(RestoreRefusal.BadResumePoint refusal) {
        ResumePoint point = refusal.point();
        return switch (refusal.fault()) {
            case MISSING ->
                "--resume-at leaves out " + partition(point) + ". If it has got none of its records, add " + point
                        + ".";
            case UNUSED ->
                "--resume-at names " + partition(point)
                        + ", which the selection has no records for. Give the options of the first run.";
            case BEYOND_SELECTION ->
                "Cannot resume at " + point + ": the selection has only " + number(refusal.selected())
                        + " for it. Give the options of the first run, with a fixed window.";
            case NO_TOPIC -> "Cannot resume at " + point + ": there is no such topic. Leave out --resume-at.";
            case MISMATCH ->
                "Cannot resume: " + partition(point) + " does not have the selection's record number "
                        + number(point.count())
                        + " just before offset " + number(point.offset().orElseThrow())
                        + ". Give the options of the first run, with a fixed window. If these are, " + COUNT_THEM + ": "
                        + partition(point) + "=COUNT.";
        };
    }

    private static String ofSetting(RestoreRefusal.HarmfulSetting refusal, boolean shifts) {
        String time = HumanFormat.duration(Duration.ofMillis(refusal.amount()));
        return switch (refusal.harm()) {
            case TIMESTAMPS_REPLACED ->
                ofSetting(refusal, "replace the timestamps", "accept that with --timestamps now");
            case EXPIRED -> ofSetting(refusal, "at once delete records that are " + time + " old", RESTAMP);
            case TOO_OLD -> ofSetting(refusal, "reject records that are " + time + " old", RESTAMP);
            case TOO_NEW ->
                ofSetting(
                        refusal,
                        "reject timestamps that are " + time + " ahead",
                        shifts ? "send each record at its time with --speed" : RESTAMP);
            case TOO_LARGE ->
                ofSetting(
                        refusal,
                        "reject a record of " + HumanFormat.size(refusal.amount()),
                        "set compression.type in --command-config if that makes it fit");
        };
    }

    private static String ofSetting(RestoreRefusal.HarmfulSetting refusal, String harm, String otherWay) {
        String present = refusal.setting() + "=" + refusal.value();
        return refusal.exists()
                ? refusal.topic() + " has " + present + ", so it would " + harm + ". Set " + refusal.setting() + "="
                        + refusal.fit() + " on it, or " + otherWay + "."
                : "With --topic-config " + present + ", " + refusal.topic() + " would " + harm + ". Leave that out, or "
                        + otherWay + ".";
    }

    private static String partition(ResumePoint point) {
        return point.topic() + "-" + point.partition();
    }
}
