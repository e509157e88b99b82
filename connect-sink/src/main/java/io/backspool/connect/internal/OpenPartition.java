package io.backspool.connect.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.ingest.IncomingRecord;
import io.backspool.internal.ingest.StoreBackedPartition;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** A partition whose lock the task holds: it passes records to the tracker, and seeks and offsets to Connect. */
final class OpenPartition implements Closeable {
    private final TopicPartition id;
    private final StoreBackedPartition archive;
    private final SinkOffsetTracker tracker;
    private final @Nullable TopicIdTracker topicId;

    private final SinkTaskContext context;
    private final PartitionMetrics metrics;
    private final RejectedRecords rejected;

    /**
     * A seek takes effect at the next poll, so the rest of the current put is from the old position. One that comes up
     * between puts waits for the next: the runtime fails if it has to seek in a partition that is being revoked.
     */
    private OptionalLong seek = OptionalLong.empty();

    /** Whether no poll has followed the last seek, so that the runtime may still show the old position. */
    private boolean seeking;

    private boolean rewound;

    OpenPartition(
            TopicPartition id,
            StoreBackedPartition archive,
            SinkTaskContext context,
            TrackerRules rules,
            PartitionMetrics metrics,
            @Nullable TopicIdLookups lookups)
            throws IOException {
        this.id = id;
        this.archive = archive;
        this.context = context;
        this.metrics = metrics;
        topicId = lookups == null ? null : new TopicIdTracker(id, archive, lookups);
        tracker = new SinkOffsetTracker(
                archive,
                offset -> seek = OptionalLong.of(offset),
                rules,
                topicId == null ? SourceIdentity.UNKNOWN : topicId);
        rejected = new RejectedRecords(context, archive, tracker);
    }

    /** Starts where the store stands. Call it where no records of an earlier poll are still to come. */
    void resume() throws IOException {
        tracker.resume();
        requestSeek();
    }

    /** Starts where the consumer group stands. Call it where no records of an earlier poll are still to come. */
    void follow(long groupOffset) throws IOException {
        tracker.follow(groupOffset);
        requestSeek();
    }

    private void requestSeek() {
        seeking = seek.isPresent();
        rewound = tracker.state().isProbing() || (rewound && seeking);
        seek.ifPresent(offset -> context.offset(id, offset));
        seek = OptionalLong.empty();
    }

    void checkSource() throws IOException {
        tracker.checkSource();
        if (seek.isPresent()) {
            // All partitions are checked at once, and so can wait for the disk together.
            archive.startSync();
        }
    }

    void askTopicId() {
        if (topicId != null) {
            topicId.ask();
        }
    }

    /** Takes the answer of a lookup. Call it before the partition is taken up, or before the records of a put. */
    void takeTopicId(Map<String, String> ids) throws IOException {
        if (topicId == null) {
            return;
        }
        String seen = ids.get(id.topic());
        switch (topicId.answer(seen)) {
            case NOTHING -> {}
            case CHECK -> tracker.checkNow();
            case REFETCH -> {
                tracker.refetchFirst();
                metrics.opened(archive);
            }
            case RESTART -> {
                tracker.readFromStart();
                metrics.opened(archive);
            }
            case RECREATED -> {
                tracker.recreated(requireNonNull(seen));
                topicId.label(seen);
                metrics.opened(archive);
            }
        }
    }

    boolean holds(SinkRecord record) {
        return id.partition() == record.originalKafkaPartition() && id.topic().equals(record.originalTopic());
    }

    void accept(SinkRecord record) throws IOException {
        if (seek.isPresent()) {
            return;
        }
        IncomingRecord incoming;
        try {
            incoming = SinkRecords.convert(record);
        } catch (DataException e) {
            rejected.reject(record, e);
            return;
        }
        if (rejected.isHolding()) {
            rejected.hold(incoming);
        } else {
            tracker.accept(incoming);
        }
    }

    /** Ends a put, and shows its records to readers. */
    void endPut() throws IOException {
        if (rejected.isHolding()) {
            rejected.release(() -> seek.isPresent());
        }
        tracker.endPoll();
        if (seek.isPresent()) {
            // The runtime commits an offset that is sought, and another worker may then start there.
            archive.sync();
        } else {
            archive.flush();
        }
        requestSeek();
    }

    /** Whether the next put must end with {@link #endPut}, even if it has no records of this partition. */
    boolean isBusy() {
        return seeking || seek.isPresent() || rewound || tracker.state().isChecking();
    }

    /**
     * Whether a commit of any partition could move this one's offset far back, since it takes along what was sought.
     */
    boolean isRewound() {
        return rewound;
    }

    void tick() throws IOException {
        archive.tick();
        tracker.tick();
        metrics.measure(archive);
    }

    /** Takes the runtime's word on how far it has delivered, and starts to make all before that durable. */
    void startSync(long delivered) throws IOException {
        if (!seeking && seek.isEmpty()) {
            tracker.delivered(delivered);
        }
        archive.startSync();
    }

    /** Makes all records durable, and returns the offset that may be committed, unless the source is being checked. */
    OptionalLong sync() throws IOException {
        archive.sync();
        if (topicId != null) {
            topicId.synced();
        }
        metrics.synced();
        metrics.measure(archive);
        return tracker.synced();
    }

    /** A seek that it asks for is passed on to Connect at the end of the current put, or of the next. */
    SinkOffsetTracker tracker() {
        return tracker;
    }

    StoreBackedPartition archive() {
        return archive;
    }

    TopicPartition id() {
        return id;
    }

    @Override
    public void close() throws IOException {
        archive.close();
    }
}
