package io.backspool.connect.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.record.TimestampType.CREATE_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.internal.ingest.IngestStore;
import io.backspool.internal.log.ManifestNote;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Note;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A task on real files, with a clock and a runtime that the test drives. */
abstract class TaskFixture {
    static final TopicPartition P0 = new TopicPartition("orders", 0);
    static final TopicPartition P1 = new TopicPartition("orders", 1);

    @TempDir
    Path store;

    final SinkTaskContext context = mock(SinkTaskContext.class);
    final Map<TopicPartition, Long> seeks = new HashMap<>();
    final AtomicLong now = new AtomicLong(1_000_000);
    final SmallDisk space = new SmallDisk();
    final BackspoolSinkTask task = new BackspoolSinkTask(
            IngestStore.on(space.disk()),
            () -> Instant.ofEpochMilli(now.get()),
            BackspoolSinkTask.CHECK_WINDOW,
            this::topicIds);

    /** The cluster that tells topic IDs. A task has them if this is set when it starts. */
    TopicIdLookups.Source topicIds;

    private TopicIdLookups.Source topicIds() {
        return topicIds == null ? null : topics -> topicIds.topicIds(topics);
    }

    @BeforeEach
    void recordSeeks() {
        doAnswer(call -> seeks.put(call.getArgument(0), call.getArgument(1)))
                .when(context)
                .offset(any(), anyLong());
        task.initialize(context);
    }

    @AfterEach
    void stop() {
        task.stop();
    }

    void start(Map<String, String> extra, TopicPartition... partitions) {
        Map<String, String> settings = new HashMap<>(extra);
        settings.put("store.dir", store.toString());
        task.start(settings);
        task.open(List.of(partitions));
    }

    /** Delivers a topic of this length from wherever the task seeks, until it seeks no more. */
    void consume(TopicPartition partition, String value, long end) {
        consume(partition, offset -> records(partition, value, offset, end));
    }

    /** The same for a topic that has these records from each offset on. */
    void consume(TopicPartition partition, LongFunction<List<SinkRecord>> topic) {
        for (int puts = 0; seeks.containsKey(partition); puts++) {
            assertThat(puts).as("seeks in a row").isLessThan(20);
            task.put(topic.apply(seeks.remove(partition)));
        }
    }

    Map<TopicPartition, OffsetAndMetadata> commit(TopicPartition partition, long delivered) {
        return task.preCommit(Map.of(partition, new OffsetAndMetadata(delivered)));
    }

    static List<SinkRecord> records(TopicPartition partition, String value, long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(offset -> new SinkRecord(
                        partition.topic(),
                        partition.partition(),
                        null,
                        null,
                        null,
                        value.getBytes(UTF_8),
                        offset,
                        100 + offset,
                        CREATE_TIME))
                .toList();
    }

    List<Long> offsets(Query query) throws IOException {
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(query)) {
            return replay.stream().map(ArchivedRecord::offset).toList();
        }
    }

    List<Note> notes() throws IOException {
        try (Archive archive = Archive.open(store)) {
            return archive.partitions().get(0).notes();
        }
    }

    static Note gap(long first, long last) {
        return new ManifestNote(Note.Kind.GAP, first, last);
    }

    static List<Long> range(long end) {
        return LongStream.range(0, end).boxed().toList();
    }
}
