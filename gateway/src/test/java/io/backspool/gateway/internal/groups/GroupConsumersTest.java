package io.backspool.gateway.internal.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.gateway.internal.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real consumers share a group while they read. All have Kafka's default of {@code auto.offset.reset=latest}. */
class GroupConsumersTest {
    private static final int PARTITIONS = 6;
    private static final int RECORDS = 200;

    private final List<Reader> readers = new ArrayList<>();
    /** Where the group must go on: after the last record that a reader has read and not lost by dying. */
    private final Map<TopicPartition, Long> next = new HashMap<>();

    private Path store;
    private TestGateway gateway;

    @BeforeEach
    void start(@TempDir Path dir) throws IOException {
        store = dir;
        TestGateway.write(store, "orders", PARTITIONS, RECORDS);
        gateway = TestGateway.start(store);
    }

    @AfterEach
    void stop() throws IOException {
        List.copyOf(readers).forEach(Reader::die);
        gateway.close();
    }

    @ParameterizedTest
    @ValueSource(classes = {RangeAssignor.class, CooperativeStickyAssignor.class})
    void membersJoinLeaveAndDieWithoutSkippingARecord(Class<?> assignor) {
        Map<String, ?> settings = Map.of("partition.assignment.strategy", assignor.getName());
        Reader first = new Reader(settings);
        shareAndRead();
        Reader second = new Reader(settings);
        new Reader(settings);
        shareAndRead();
        first.leave();
        shareAndRead();
        second.die();
        shareAndRead();
        new Reader(settings);
        shareAndRead();
        readAll(PARTITIONS);
        assertThat(gateway.warnings()).isEmpty();
    }

    @Test
    void aStaticMemberRestartsUnnoticedAndItsDoubleIsFenced() {
        Reader leader = new Reader(staticMember("one"));
        shareAndRead();
        Reader other = new Reader(staticMember("two"));
        shareAndRead();
        int generation = other.consumer.groupMetadata().generationId();
        leader.die();
        Reader restarted = new Reader(staticMember("one"));
        shareAndRead();

        readers.remove(restarted);
        restarted.forgetUncommitted();
        new Reader(staticMember("one"));
        shareAndRead();
        assertThatThrownBy(restarted::commit).isInstanceOf(FencedInstanceIdException.class);
        restarted.die();

        readAll(PARTITIONS);
        assertThat(readers)
                .allMatch(reader -> reader.consumer.groupMetadata().generationId() == generation, "no rebalance");
    }

    private static Map<String, ?> staticMember(String id) {
        return Map.of("group.instance.id", id, "session.timeout.ms", 60_000);
    }

    @Test
    void aPatternPicksUpANewTopicFromItsStart() throws IOException {
        new Reader(Map.of("metadata.max.age.ms", 100));
        new Reader(Map.of("metadata.max.age.ms", 100));
        shareAndRead();
        TestGateway.write(store, "orders-eu", 2, RECORDS);
        readAll(PARTITIONS + 2);
    }

    /** Waits until the readers have equal shares of all partitions, and lets each read a few records. */
    private void shareAndRead() {
        pollUntil(() -> readers.stream().allMatch(reader -> reader.owned.size() == PARTITIONS / readers.size()));
        readers.forEach(reader -> reader.wanted = 20);
        pollUntil(() -> readers.stream().allMatch(reader -> reader.wanted <= 0));
    }

    private void readAll(int partitions) {
        readers.forEach(reader -> reader.wanted = Integer.MAX_VALUE);
        pollUntil(
                () -> next.values().stream().filter(offset -> offset == RECORDS).count() == partitions);
    }

    private void pollUntil(BooleanSupplier done) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    readers.forEach(Reader::poll);
                    return done.getAsBoolean();
                });
    }

    /** A member that commits when it gives up partitions, and so makes the group repeat records only if it dies. */
    private final class Reader implements ConsumerRebalanceListener {
        final KafkaConsumer<String, String> consumer;
        final Set<TopicPartition> owned = new HashSet<>();
        /** The first offset that it has read of each partition since its last commit. */
        private final Map<TopicPartition, Long> uncommitted = new HashMap<>();

        int wanted;
        private boolean dead;

        Reader(Map<String, ?> settings) {
            Map<String, Object> all = new HashMap<>(Map.of(
                    "group.id", "g",
                    "enable.auto.commit", false,
                    "max.poll.records", 10,
                    "heartbeat.interval.ms", 50,
                    "session.timeout.ms", 2000));
            all.putAll(settings);
            consumer = gateway.consumer(all);
            consumer.subscribe(Pattern.compile("orders.*"), this);
            readers.add(this);
        }

        void poll() {
            if (wanted > 0) {
                consumer.resume(consumer.assignment());
            } else {
                consumer.pause(consumer.assignment());
            }
            for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(2))) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                assertThat(record.value()).isEqualTo(record.partition() + "-" + next.getOrDefault(partition, 0L));
                uncommitted.putIfAbsent(partition, record.offset());
                next.put(partition, record.offset() + 1);
                wanted--;
            }
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            assertThat(readers).noneMatch(reader -> partitions.stream().anyMatch(reader.owned::contains));
            owned.addAll(partitions);
            if (wanted <= 0) {
                consumer.pause(partitions);
            }
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            if (!dead) {
                commit();
            }
            partitions.forEach(owned::remove);
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            forgetUncommitted();
            owned.clear();
        }

        void commit() {
            Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
            owned.forEach(partition -> offsets.put(partition, new OffsetAndMetadata(next.getOrDefault(partition, 0L))));
            consumer.commitSync(offsets);
            uncommitted.clear();
        }

        void forgetUncommitted() {
            next.putAll(uncommitted);
            uncommitted.clear();
        }

        void leave() {
            consumer.close();
            readers.remove(this);
        }

        /** Stops without a commit or a LeaveGroup request. */
        void die() {
            dead = true;
            forgetUncommitted();
            consumer.close(CloseOptions.groupMembershipOperation(GroupMembershipOperation.REMAIN_IN_GROUP)
                    .withTimeout(Duration.ZERO));
            readers.remove(this);
        }
    }
}
