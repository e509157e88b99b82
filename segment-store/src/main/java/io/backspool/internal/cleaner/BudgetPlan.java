package io.backspool.internal.cleaner;

import io.backspool.internal.log.LogUsage;
import io.backspool.internal.log.LogUsage.Entry;
import io.backspool.internal.log.LogUsage.State;
import io.backspool.internal.segment.GenerationDirectory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The segments that must go for a store to fit {@code store.max.bytes}, for {@link StoreBudget}.
 *
 * <p>A segment is due if it, all younger ones and the spared topics do not fit together. No deletion can make another
 * segment due by that, so writers that each make a plan and delete their own share, in any order, take no more than one
 * would.
 */
final class BudgetPlan {
    /** Active segments may hold one part in this many of the budget before the larger ones are sealed. */
    private static final int ACTIVE_SHARE = 10;

    private static final int NAMED_TOPICS = 5;

    private final long maxBytes;
    private final NavigableMap<String, String> spared;
    private final Map<String, Doubt> undecided;
    private final Map<GenerationDirectory, Long> deletableBelow;
    private final List<LogUsage> logs = new ArrayList<>();
    private final int[] due;
    private final Map<Doubt, NavigableSet<String>> waitingTopics = new EnumMap<>(Doubt.class);
    private long waitingBytes;
    private long sparedBytes;
    private long totalBytes;
    private long cutoffMillis = Long.MIN_VALUE;

    /** What to do to one generation: its oldest {@code due} segments go, and its active one may have to be sealed. */
    record Step(LogUsage log, List<Entry> due, boolean rolls) {}

    /** Why a segment that is due must wait: its topic may be a compacted one, or its bucket lacks it. */
    enum Doubt {
        NO_SNAPSHOT,
        LOST_MANIFEST,
        UNMARKED,
        NOT_UPLOADED
    }

    private record Candidate(int log, long millis, Entry segment) {}

    /**
     * A plan for a store's generations, in their order.
     *
     * @param spared the reason for each topic that is spared
     * @param undecided the topics whose due segments must wait
     * @param deletableBelow for each generation, the offset from which its segments wait for their upload
     */
    BudgetPlan(
            List<LogUsage> all,
            NavigableMap<String, String> spared,
            Map<String, Doubt> undecided,
            Map<GenerationDirectory, Long> deletableBelow,
            long maxBytes) {
        this.deletableBelow = deletableBelow;
        this.undecided = undecided;
        this.maxBytes = maxBytes;
        this.spared = spared;
        for (LogUsage log : all) {
            long bytes = log.bytes();
            totalBytes += bytes;
            if (spared.containsKey(log.directory().topic())) {
                sparedBytes += bytes;
            } else if (bytes > 0) {
                logs.add(log);
            }
        }
        due = new int[logs.size()];
        if (totalBytes > maxBytes) {
            chooseOldest();
        }
    }

    private void chooseOldest() {
        List<Candidate> candidates = new ArrayList<>();
        for (int i = 0; i < logs.size(); i++) {
            // A log loses only its start, so no segment is older than one before it. The sort is stable.
            long millis = Long.MIN_VALUE;
            for (Entry segment : logs.get(i).segments()) {
                millis = Math.max(millis, segment.newestMillis());
                candidates.add(new Candidate(i, millis, segment));
            }
        }
        candidates.sort(Comparator.comparingLong(Candidate::millis));
        long left = totalBytes;
        for (int i = 0; i < candidates.size() && left > maxBytes; i++) {
            Candidate oldest = candidates.get(i);
            String topic = logs.get(oldest.log).directory().topic();
            long limit = deletableBelow.getOrDefault(logs.get(oldest.log).directory(), Long.MAX_VALUE);
            boolean uploaded = Math.max(oldest.segment.baseOffset(), oldest.segment.lastOffset()) < limit;
            Doubt doubt = undecided.getOrDefault(topic, uploaded ? null : Doubt.NOT_UPLOADED);
            if (doubt != null) {
                waitingTopics.computeIfAbsent(doubt, none -> new TreeSet<>()).add(topic);
                waitingBytes += oldest.segment.bytes();
            } else {
                due[oldest.log]++;
            }
            left -= oldest.segment.bytes();
            cutoffMillis = oldest.millis;
        }
    }

    /**
     * The generations that need something done. An active segment goes only with its newest record, so it is rolled
     * while it is still small beside the budget, and once it reaches back to what is being deleted.
     */
    List<Step> steps() {
        List<Entry> active = logs.stream()
                .map(BudgetPlan::last)
                .filter(segment -> segment.state() != State.SEALED)
                .toList();
        long share = maxBytes / ACTIVE_SHARE;
        long rollBytes = active.stream().mapToLong(Entry::bytes).sum() > share ? share / active.size() : Long.MAX_VALUE;
        List<Step> steps = new ArrayList<>();
        for (int i = 0; i < logs.size(); i++) {
            Entry last = last(logs.get(i));
            boolean rolls = last.state() != State.SEALED
                    && (last.bytes() > rollBytes || last.firstAppendMillis() < cutoffMillis);
            if (rolls || due[i] > 0) {
                steps.add(new Step(logs.get(i), logs.get(i).segments().subList(0, due[i]), rolls));
            }
        }
        return steps;
    }

    private static Entry last(LogUsage log) {
        return log.segments().get(log.segments().size() - 1);
    }

    long totalBytes() {
        return totalBytes;
    }

    /** By how much the spared topics alone exceed the budget, or 0. */
    long sparedExcess() {
        return Math.max(0, sparedBytes - maxBytes);
    }

    /** What is due in undecided topics. */
    long waitingBytes() {
        return waitingBytes;
    }

    /** What to tell the user if there are {@link #waitingBytes}. */
    String describeWaiting() {
        return "store.max.bytes is not met: " + waitingBytes
                + " bytes are due for deletion, but stay"
                + (waitingTopics.containsKey(Doubt.NOT_UPLOADED) ? "." : " because their topics may be compacted ones.")
                + waitingTopics.entrySet().stream()
                        .map(group -> " " + advice(group.getKey(), names(List.copyOf(group.getValue()))))
                        .collect(Collectors.joining());
    }

    private static String advice(Doubt doubt, String topics) {
        String override = " Say which policy applies, with override.<alias>.topics.regex and"
                + " override.<alias>.cleanup.policy=delete or compact.";
        return switch (doubt) {
            case NO_SNAPSHOT ->
                "No snapshot shows yet whether Kafka compacts " + topics
                        + ". If none comes, delete with backspool clean.";
            case LOST_MANIFEST -> "A lost manifest took the retention policy of " + topics + " with it." + override;
            case NOT_UPLOADED ->
                "The bucket lacks records of " + topics + ". If no connector is uploading them, run backspool sync.";
            case UNMARKED -> "The first release did not record the retention policy of " + topics + "." + override;
        };
    }

    /** The time of the oldest record that is not spared, or -1 if there is none. */
    long oldestMillis() {
        return logs.stream()
                .flatMap(log -> log.segments().stream())
                .filter(Entry::hasRecords)
                .mapToLong(Entry::oldestMillis)
                .min()
                .orElse(-1);
    }

    /** The spared topics in words, grouped by their reasons. It is empty if there are none. */
    String describeSpared() {
        Map<String, List<String>> byReason = spared.keySet().stream().collect(Collectors.groupingBy(spared::get));
        return byReason.entrySet().stream()
                .map(group -> names(group.getValue()) + (group.getValue().size() == 1 ? " (" : " (each: ")
                        + group.getKey() + ")")
                .sorted()
                .collect(Collectors.joining("; "));
    }

    private static String names(List<String> topics) {
        return topics.size() <= NAMED_TOPICS
                ? String.join(", ", topics)
                : topics.size() + " topics such as " + String.join(", ", topics.subList(0, NAMED_TOPICS));
    }

    /** What to tell the user if there is a {@link #sparedExcess}. */
    String describeExcess() {
        return "store.max.bytes=" + maxBytes + " cannot be met, and leaves no room for any other topic: "
                + sparedBytes + " bytes are spared, in " + describeSpared()
                + ". Raise it, or limit or drop those topics.";
    }
}
