package io.backspool.clusterstate.internal;

import static java.util.Objects.requireNonNull;

import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the committed records of partitions end, for {@link OffsetsProbe}. No request tells that, so it reads the
 * last few offsets of all partitions together, and ever longer stretches before them where those hold no record.
 */
final class RecordsEndFinder implements AutoCloseable {
    private static final int FIRST_WINDOW = 4;
    private static final int GROWTH = 16;
    private static final Duration POLL = Duration.ofMillis(100);
    private static final long PATIENCE_MILLIS = 15_000;

    private final ClientSettings settings;
    private final String addresses;
    private final Map<TopicPartition, Known> known = new HashMap<>();
    private final Map<String, String> topicIds = new HashMap<>();
    private @Nullable KafkaConsumer<byte[], byte[]> consumer;

    /** A partition's offsets from its start up to its last stable offset. */
    record Range(String topicId, long start, long end) {}

    /** The ends, of which the estimated ones may be too high, as the warnings explain. */
    record Found(Map<TopicPartition, Long> ends, Set<TopicPartition> estimated, List<String> warnings) {}

    private record Known(Range range, long recordsEnd) {}

    /** The search in one partition. From {@code to} on there is no record. */
    private static final class Search {
        /** Where the search ends, and the answer if it finds nothing above that. */
        private final long floor;

        private final long endBelowFloor;
        private long window = FIRST_WINDOW;
        private long to;
        private long found = -1;

        Search(Range range, @Nullable Known before) {
            Known usable = before != null
                            && before.range().topicId().equals(range.topicId())
                            && before.range().end() <= range.end()
                    ? before
                    : null;
            floor = Math.max(range.start(), usable == null ? 0 : usable.range().end());
            endBelowFloor = Math.max(range.start(), usable == null ? 0 : usable.recordsEnd());
            to = range.end();
        }

        long from() {
            return Math.max(floor, to - window);
        }
    }

    RecordsEndFinder(ClientSettings settings, String addresses) {
        this.settings = settings;
        this.addresses = addresses;
    }

    Found find(Map<TopicPartition, Range> ranges) throws InterruptedIOException {
        Map<TopicPartition, Long> ends = new HashMap<>();
        Map<TopicPartition, Search> open = new HashMap<>();
        ranges.forEach((partition, range) -> {
            String before = topicIds.put(partition.topic(), range.topicId());
            if (before != null && !before.equals(range.topicId())) {
                // The consumer remembers the leader epochs of the topic that was deleted.
                close();
            }
            Search search = new Search(range, known.get(partition));
            if (search.to > search.floor) {
                open.put(partition, search);
            } else {
                ends.put(partition, search.endBelowFloor);
            }
        });
        Round round = new Round(open, ends);
        if (!open.isEmpty()) {
            round.run();
        }
        ends.forEach((partition, end) -> {
            Range range = ranges.get(partition);
            if (range != null && !round.estimated.contains(partition)) {
                known.put(partition, new Known(range, end));
            }
        });
        return new Found(ends, round.estimated, round.failures.sentences());
    }

    /** The searches of one call. */
    private final class Round {
        private final Map<TopicPartition, Search> open;
        private final Map<TopicPartition, Long> ends;
        private final Set<TopicPartition> estimated = new HashSet<>();
        private final Failures failures =
                new Failures(settings, "tell transaction markers from records at the end of", "partition");

        Round(Map<TopicPartition, Search> open, Map<TopicPartition, Long> ends) {
            this.open = open;
            this.ends = ends;
        }

        void run() throws InterruptedIOException {
            KafkaConsumer<byte[], byte[]> reader = consumer();
            long patience = settings.number("default.api.timeout.ms").orElse(PATIENCE_MILLIS);
            long deadline = System.nanoTime() + Duration.ofMillis(patience).toNanos();
            try {
                reader.assign(Set.copyOf(open.keySet()));
                open.forEach((partition, search) -> reader.seek(partition, search.from()));
                while (!open.isEmpty() && System.nanoTime() - deadline < 0) {
                    poll(reader);
                }
                giveUp(reader, partition -> true, new TimeoutException());
                reader.unsubscribe();
            } catch (InterruptException e) {
                throw ClusterConnection.interrupted();
            } catch (KafkaException e) {
                giveUp(reader, partition -> true, e);
            }
            if (!estimated.isEmpty()) {
                close();
            }
        }

        private void poll(KafkaConsumer<byte[], byte[]> reader) {
            try {
                for (ConsumerRecord<byte[], byte[]> record : reader.poll(POLL)) {
                    Search search = open.get(new TopicPartition(record.topic(), record.partition()));
                    if (search != null && record.offset() < search.to) {
                        search.found = record.offset() + 1;
                    }
                }
            } catch (TopicAuthorizationException e) {
                giveUp(reader, partition -> e.unauthorizedTopics().contains(partition.topic()), e);
            } catch (InvalidOffsetException e) {
                giveUp(reader, e.partitions()::contains, e);
            }
            open.entrySet().removeIf(entry -> advance(reader, entry.getKey(), entry.getValue()));
        }

        /** Returns whether the search is over. */
        private boolean advance(KafkaConsumer<byte[], byte[]> reader, TopicPartition partition, Search search) {
            try {
                if (reader.position(partition, Duration.ZERO) < search.to) {
                    return false;
                }
            } catch (TimeoutException e) {
                // The position is being validated with a new leader.
                return false;
            }
            if (search.found < 0 && search.from() > search.floor) {
                search.to = search.from();
                search.window = Math.min(search.window * GROWTH, Integer.MAX_VALUE);
                reader.seek(partition, search.from());
                return false;
            }
            ends.put(partition, search.found < 0 ? search.endBelowFloor : search.found);
            reader.pause(Set.of(partition));
            return true;
        }

        private void giveUp(KafkaConsumer<byte[], byte[]> reader, Predicate<TopicPartition> which, Exception cause) {
            for (TopicPartition partition : List.copyOf(open.keySet())) {
                if (which.test(partition)) {
                    ends.put(partition, requireNonNull(open.remove(partition)).to);
                    estimated.add(partition);
                    failures.add(partition, cause);
                }
            }
            if (!open.isEmpty()) {
                reader.assign(Set.copyOf(open.keySet()));
            }
        }
    }

    private KafkaConsumer<byte[], byte[]> consumer() {
        if (consumer == null) {
            consumer = settings.consumer(Map.of(
                    "bootstrap.servers", addresses,
                    "isolation.level", "read_committed",
                    "auto.offset.reset", "none",
                    "max.poll.records", "100000",
                    "fetch.max.bytes", "16777216"));
        }
        return consumer;
    }

    /** Closes the consumer. A further search makes another. */
    @Override
    public void close() {
        KafkaConsumer<byte[], byte[]> reader = consumer;
        consumer = null;
        if (reader != null) {
            boolean interrupted = Thread.interrupted();
            try {
                closeAtOnce(reader);
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    @SuppressWarnings("deprecation") // Its successor is missing from the client of a 3.9 worker.
    private static void closeAtOnce(KafkaConsumer<byte[], byte[]> reader) {
        reader.close(Duration.ZERO);
    }
}
