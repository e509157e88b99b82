package io.backspool.gateway.internal.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.net.ListenerSettings;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where real consumers start, and what Kafka's admin client sees, on a gateway that serves offsets 40 to 99. */
class GroupOffsetsTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final Map<String, ?> GROUP = Map.of("group.id", "g", "enable.auto.commit", false);

    private Path store;
    private TestGateway gateway;

    @BeforeEach
    void start(@TempDir Path dir) throws IOException {
        store = dir;
        TestGateway.write(store, "orders", 1, 100);
        gateway = TestGateway.start(store, Query.allTopics().fromOffset(40), ListenerSettings.loopback());
    }

    @AfterEach
    void stop() throws IOException {
        gateway.close();
    }

    private static long firstOffset(KafkaConsumer<String, String> consumer) {
        return firstRecord(consumer::poll).offset();
    }

    private static ConsumerRecord<String, String> firstRecord(
            Function<Duration, ConsumerRecords<String, String>> poll) {
        ConsumerRecords<String, String> records = await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(30))
                .until(() -> poll.apply(Duration.ofMillis(100)), polled -> !polled.isEmpty());
        return records.iterator().next();
    }

    private long firstOffsetOfNewMember() {
        try (KafkaConsumer<String, String> consumer = gateway.consumer(GROUP)) {
            consumer.subscribe(List.of("orders"));
            return firstOffset(consumer);
        }
    }

    @Test
    void aGroupStartsAtTheSelectionAndResumesAtItsCommit() {
        assertThat(firstOffsetOfNewMember()).isEqualTo(40);
        try (KafkaConsumer<String, String> consumer = gateway.consumer(GROUP)) {
            consumer.assign(List.of(ORDERS));
            Map<TopicPartition, OffsetAndMetadata> commit = Map.of(ORDERS, new OffsetAndMetadata(70, "état"));
            consumer.commitSync(commit);
            assertThatThrownBy(() -> consumer.commitSync(Map.of(ORDERS, new OffsetAndMetadata(71, "m".repeat(4097)))))
                    .isInstanceOf(OffsetMetadataTooLarge.class);
            assertThat(consumer.committed(Set.of(ORDERS))).isEqualTo(commit);
        }
        assertThat(firstOffsetOfNewMember()).isEqualTo(70);
    }

    @Test
    void seekingToTheEndStillGoesThere() {
        try (KafkaConsumer<String, String> consumer = gateway.consumer(GROUP)) {
            consumer.assign(List.of(ORDERS));
            consumer.seekToEnd(List.of(ORDERS));
            assertThat(consumer.position(ORDERS)).isEqualTo(100);
        }
    }

    @Test
    void aCommitBeforeTheStartIsOutOfRangeAndNotMovedUp() {
        try (KafkaConsumer<String, String> consumer =
                gateway.consumer(Map.of("group.id", "g", "auto.offset.reset", "none"))) {
            consumer.commitSync(Map.of(ORDERS, new OffsetAndMetadata(10)));
            consumer.assign(List.of(ORDERS));
            assertThatThrownBy(() -> firstRecord(consumer::poll)).isInstanceOf(OffsetOutOfRangeException.class);
        }
    }

    @Test
    void aPartitionThatIsAssignedBeforeItIsArchivedIsReadFromItsFirstRecord() throws IOException {
        TopicPartition later = new TopicPartition("later", 0);
        try (KafkaConsumer<String, String> consumer =
                gateway.consumer(Map.of("group.id", "g", "enable.auto.commit", false, "metadata.max.age.ms", 100))) {
            consumer.assign(List.of(ORDERS, later));
            assertThat(consumer.position(ORDERS)).isEqualTo(40);
            consumer.commitSync();
            consumer.pause(List.of(ORDERS));
            try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
                writer.append(ArchivedRecord.builder("later", 0)
                        .offset(5000)
                        .timestamp(TestGateway.START)
                        .build());
            }
            assertThat(firstOffset(consumer)).isEqualTo(5000);
        }
    }

    @Test
    void anAdministratorDescribesResetsAndDeletesAGroup() throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetAndMetadata> reset = Map.of(ORDERS, new OffsetAndMetadata(55));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", gateway.bootstrap()))) {
            try (KafkaConsumer<String, String> consumer = gateway.consumer(Map.of("group.id", "g"))) {
                consumer.subscribe(List.of("orders"));
                firstOffset(consumer);
                ConsumerGroupDescription group = admin.describeConsumerGroups(List.of("g"))
                        .all()
                        .get()
                        .values()
                        .iterator()
                        .next();
                assertThat(group.groupState()).isEqualTo(GroupState.STABLE);
                assertThat(group.members())
                        .singleElement()
                        .matches(member -> member.assignment().topicPartitions().equals(Set.of(ORDERS)));
                assertThatThrownBy(admin.alterConsumerGroupOffsets("g", reset).all()::get)
                        .hasCauseInstanceOf(UnknownMemberIdException.class);
            }
            assertThat(admin.listGroups(ListGroupsOptions.forConsumerGroups().inGroupStates(Set.of(GroupState.EMPTY)))
                            .all()
                            .get())
                    .extracting(GroupListing::groupId)
                    .containsExactly("g");
            admin.alterConsumerGroupOffsets("g", reset).all().get();
            assertThat(admin.listConsumerGroupOffsets("g")
                            .partitionsToOffsetAndMetadata()
                            .get())
                    .isEqualTo(reset);
            assertThat(firstOffsetOfNewMember()).isEqualTo(55);

            admin.deleteConsumerGroups(List.of("g")).all().get();
            assertThatThrownBy(admin.describeConsumerGroups(List.of("g")).all()::get)
                    .hasCauseInstanceOf(GroupIdNotFoundException.class);
            assertThat(firstOffsetOfNewMember()).isEqualTo(40);
        }
    }

    @Test
    void theNewerProtocolsFailWithKafkasOwnMessages() {
        try (KafkaConsumer<String, String> consumer =
                gateway.consumer(Map.of("group.id", "g", "group.protocol", "consumer"))) {
            consumer.subscribe(List.of("orders"));
            assertThatThrownBy(() -> firstRecord(consumer::poll)).hasMessageContaining("group.protocol=classic");
        }
        try (KafkaShareConsumer<String, String> consumer = new KafkaShareConsumer<>(
                Map.of("bootstrap.servers", gateway.bootstrap(), "group.id", "g"),
                new StringDeserializer(),
                new StringDeserializer())) {
            consumer.subscribe(List.of("orders"));
            assertThatThrownBy(() -> firstRecord(consumer::poll))
                    .hasMessageContaining("does not support the share group");
        }
    }
}
