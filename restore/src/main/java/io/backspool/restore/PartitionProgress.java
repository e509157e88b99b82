package io.backspool.restore;

import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far a restore has come in one partition of a target, and the records that it may have to send again.
 *
 * <p>The producer's thread calls {@link #acknowledge}. The restore's thread calls the rest, and those that read offsets
 * only once that producer is closed or has answered for every record.
 */
final class PartitionProgress {
    /** Reading through this many offsets costs about as much as a fetch of its own. */
    private static final long READ_THROUGH = 10_000;

    private final TopicPartition id;
    private final TargetTopic target;
    private final boolean shared;
    private final boolean resumesInDoubt;
    private final boolean countedByHand;
    private final long earlier;
    private final Deque<Pending> pending = new ArrayDeque<>();
    private long released;

    /** The first record of each repeat, whose original a broker might still store. */
    private final List<SentRecordHash> repeated = new ArrayList<>();

    /** What others have written since the first repeat. */
    private final List<Range> skipped = new ArrayList<>();

    private long nextOffset;
    private volatile long stored;

    record Pending(ProducerRecord<byte[], byte[]> record, long bytes) {}

    private record Range(long from, long to) {
        boolean contains(long offset) {
            return from <= offset && offset < to;
        }
    }

    PartitionProgress(TopicPlan plan, int number, RestoreRequest request) {
        target = plan.target;
        id = new TopicPartition(target.name(), number);
        shared = request.mode.appends();
        ResumePoint point = plan.stats.resumed.get(number);
        resumesInDoubt = point != null && point.offset().isPresent();
        countedByHand = point != null && !resumesInDoubt;
        earlier = plan.done(number);
        nextOffset = plan.nextOffset(number);
    }

    /** For records that are added at a partition's end, where others may write too. */
    PartitionProgress(TargetTopic target, int number) {
        this.target = target;
        id = new TopicPartition(target.name(), number);
        shared = true;
        resumesInDoubt = false;
        countedByHand = false;
        earlier = 0;
        nextOffset = target.ends().get(number);
    }

    TopicPartition id() {
        return id;
    }

    /** How many records this run is known to have stored. */
    long stored() {
        return stored;
    }

    ResumePoint resumePoint() {
        // Where the records of such a count end is not known, and it holds until another is sent.
        boolean stillFinal = countedByHand && stored == 0 && pending.isEmpty();
        return new ResumePoint(
                id.topic(),
                id.partition(),
                earlier + stored,
                stillFinal ? OptionalLong.empty() : OptionalLong.of(nextOffset));
    }

    void add(Pending record) {
        if (resumesInDoubt && repeated.isEmpty()) {
            repeated.add(fingerprint(record));
        }
        pending.add(record);
    }

    private SentRecordHash fingerprint(Pending record) {
        return SentRecordHash.of(record.record(), target.keepsTimestamps());
    }

    boolean isWaiting() {
        return !pending.isEmpty();
    }

    List<Pending> pending() {
        return List.copyOf(pending);
    }

    /** Forgets the oldest pending record if it is stored, and returns it. */
    @Nullable
    Pending release() {
        if (released == stored) {
            return null;
        }
        released++;
        return pending.remove();
    }

    /** Counts the next record as stored. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes at a time.
    void acknowledge(RecordMetadata answer) throws IOException {
        long expected = nextOffset;
        long offset = answer.hasOffset() ? answer.offset() : expected;
        if (offset > expected && !repeated.isEmpty()) {
            skipped.add(new Range(expected, offset));
        }
        nextOffset = offset + 1;
        stored++;
        if (offset < expected) {
            throw new UnresumableException(lost(offset, expected) + " Others now stand in their place." + startAgain());
        }
        if (offset > expected && !shared) {
            String seen = ": a record got the offset " + HumanFormat.number(offset) + ", not "
                    + HumanFormat.number(expected) + ".";
            throw repeated.isEmpty()
                    ? otherWriter(seen)
                    : new UnresumableException("Records have reached " + id
                            + " twice, or something else is writing to it" + seen + startAgain());
        }
    }

    /** Counts the pending records that the partition holds, though no answer came. The rest will be repeated. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes at a time.
    void reconcile(TargetReader reader, long end) throws IOException {
        if (end < nextOffset) {
            throw new IOException(lost(end, nextOffset));
        }
        List<SentRecordHash> expected = pending.stream().map(this::fingerprint).toList();
        TailMatcher tail = new TailMatcher(expected, nextOffset, end).read(reader, id, target);
        if (tail.doubt().isPresent()) {
            throw new IOException(tail.doubt().get());
        }
        if (tail.others() > 0 && !shared) {
            throw otherWriter(
                    ": it has " + HumanFormat.count(tail.others(), "record") + " that this restore did not send.");
        }
        if (tail.arrived() > 0 && !repeated.isEmpty()) {
            // What has arrived is one batch, so the records of others come before it.
            skipped.add(new Range(nextOffset, tail.nextOffset() - tail.arrived()));
        }
        nextOffset = tail.nextOffset();
        stored += tail.arrived();
        if (tail.arrived() < expected.size()) {
            repeated.add(expected.get(tail.arrived()));
        }
    }

    boolean hasRepeated() {
        return !repeated.isEmpty();
    }

    /** Fails if a request that was taken for lost has been stored after all. */
    void checkRepeats(TargetReader reader, long end) throws UnresumableException {
        List<Range> ranges = new ArrayList<>(skipped);
        ranges.add(new Range(nextOffset, end));
        for (Range range : joinNeighbours(ranges)) {
            List<Long> copies = new ArrayList<>();
            boolean whole = reader.read(id, range.from(), range.to(), (offset, record) -> {
                if (repeated.stream().anyMatch(first -> first.matches(record))
                        && ranges.stream().anyMatch(others -> others.contains(offset))) {
                    copies.add(offset);
                }
            });
            if (!copies.isEmpty()) {
                long first = copies.get(0);
                long to = ranges.stream()
                        .filter(others -> others.contains(first))
                        .findAny()
                        .orElseThrow()
                        .to();
                throw new UnresumableException("A request that was taken for lost has arrived after all, so " + id
                        + " has some records twice. The extra ones are among the offsets " + HumanFormat.number(first)
                        + " to " + HumanFormat.number(to - 1) + ". Have its consumers skip them.");
            }
            if (!whole) {
                throw new UnresumableException("Cannot tell whether " + id
                        + " got some records twice: Kafka has deleted" + " the offsets from "
                        + HumanFormat.number(range.from()) + ". Check what its consumers have read.");
            }
        }
    }

    /** On a busy topic others write between any two batches. */
    private static List<Range> joinNeighbours(List<Range> ascending) {
        Deque<Range> joined = new ArrayDeque<>();
        for (Range range : ascending) {
            if (range.from() < range.to()) {
                boolean near =
                        !joined.isEmpty() && range.from() - joined.getLast().to() <= READ_THROUGH;
                joined.add(near ? new Range(joined.removeLast().from(), range.to()) : range);
            }
        }
        return List.copyOf(joined);
    }

    private String lost(long from, long to) {
        return id + " has lost the records at the offsets " + HumanFormat.number(from) + " to "
                + HumanFormat.number(to - 1) + ", which the cluster had acknowledged.";
    }

    private UnresumableException otherWriter(String evidence) {
        return new UnresumableException("Something else is writing to " + id + evidence + " Stop it." + startAgain());
    }

    private String startAgain() {
        return shared ? " Compare the topic with the archive before you go on." : " Delete the topic, and start again.";
    }
}
