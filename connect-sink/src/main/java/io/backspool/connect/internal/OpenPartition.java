package io.backspool.connect.internal;

import io.backspool.internal.writer.PartitionWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** A partition whose lock the task holds: its writer, and the tracker that feeds it. */
final class OpenPartition implements Closeable {
    private final TopicPartition id;
    private final PartitionWriter writer;
    private final SourceTracker tracker;

    private final SinkTaskContext context;
    private final PartitionMetrics metrics;
    private final Rejects rejects;

    /** A seek takes effect at the next poll, so the rest of the current put is from the old position. */
    private OptionalLong seek = OptionalLong.empty();

    OpenPartition(
            TopicPartition id,
            PartitionWriter writer,
            SinkTaskContext context,
            SourceTracker.Rules rules,
            PartitionMetrics metrics) {
        this.id = id;
        this.writer = writer;
        this.context = context;
        this.metrics = metrics;
        rejects = new Rejects(context, writer);
        tracker = new SourceTracker(
                new StoredLedger(id.toString(), writer, metrics), offset -> seek = OptionalLong.of(offset), rules);
    }

    /** Starts where the store stands. Call it where no records of an earlier poll are still to come. */
    void resume() throws IOException {
        tracker.resume();
        requestSeek();
    }

    /**
     * Starts where the consumer group stands. Call it where no records of an earlier poll are still to come.
     *
     * @param owed the first offset that is not known to be archived, if the consumer has moved since the assignment
     */
    void follow(@Nullable Long owed) throws IOException {
        if (owed == null) {
            tracker.follow();
        } else if (writer.lastOffset() >= 0 && owed <= writer.lastOffset() + 1) {
            // No other store has come between, so a gap or a change during the wait can be found.
            resume();
        } else {
            tracker.follow();
            context.offset(id, owed);
        }
    }

    private void requestSeek() {
        seek.ifPresent(offset -> context.offset(id, offset));
        seek = OptionalLong.empty();
    }

    void checkSource() throws IOException {
        tracker.checkSource();
        if (seek.isPresent()) {
            // All partitions are checked at once, and so can wait for the disk together.
            writer.startSync();
        }
    }

    boolean holds(SinkRecord record) {
        return id.partition() == record.originalKafkaPartition() && id.topic().equals(record.originalTopic());
    }

    void accept(SinkRecord record) throws IOException {
        if (seek.isPresent()) {
            return;
        }
        Arrival arrival;
        try {
            arrival = Arrival.of(record);
        } catch (DataException e) {
            rejects.reject(record, e, tracker.state());
            return;
        }
        tracker.accept(arrival);
    }

    /** Ends a put, and shows its records to readers. */
    void endPut() throws IOException {
        if (seek.isPresent()) {
            // The runtime commits an offset that is sought, and another worker may then start there.
            writer.sync();
            requestSeek();
        } else {
            writer.flushAndWriteBack();
        }
    }

    void tick() throws IOException {
        writer.tick();
        metrics.measure(writer);
    }

    void startSync() throws IOException {
        writer.startSync();
    }

    /** Makes all records durable, and returns the offset after them unless the source is being checked. */
    OptionalLong sync() throws IOException {
        writer.sync();
        metrics.synced();
        metrics.measure(writer);
        long handled = Math.max(writer.lastOffset(), rejects.highest());
        return tracker.state() == SourceTracker.State.APPEND && handled >= 0
                ? OptionalLong.of(handled + 1)
                : OptionalLong.empty();
    }

    TopicPartition id() {
        return id;
    }

    @Override
    public void close() throws IOException {
        writer.close();
    }
}
