package io.backspool.connect.internal;

import io.backspool.internal.partition.PartitionWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A partition whose lock the task holds: its writer, and the tracker that feeds it. */
final class OpenPartition implements Closeable {
    private final TopicPartition id;
    private final PartitionWriter writer;
    private final SourceTracker tracker;

    /** A seek takes effect at the next poll, so the rest of the current put is from the old position. */
    private boolean seeking;

    OpenPartition(TopicPartition id, PartitionWriter writer, SinkTaskContext context, SourceTracker.Rules rules) {
        this.id = id;
        this.writer = writer;
        tracker = new SourceTracker(
                new StoredLedger(id.toString(), writer),
                offset -> {
                    seeking = true;
                    context.offset(id, offset);
                },
                rules);
    }

    /** Asks for the first seek. Call it where no records of an earlier poll are still to come. */
    void resume() throws IOException {
        tracker.resume();
        seeking = false;
    }

    void checkSource() {
        tracker.checkSource();
    }

    boolean holds(SinkRecord record) {
        return id.partition() == record.originalKafkaPartition() && id.topic().equals(record.originalTopic());
    }

    void accept(SinkRecord record) throws IOException {
        if (!seeking) {
            tracker.accept(Arrival.of(record));
        }
    }

    /** Ends a put, and shows its records to readers. */
    void endPut() throws IOException {
        seeking = false;
        writer.flush();
    }

    void tick() throws IOException {
        writer.tick();
    }

    /** Makes all records durable, and returns the offset after them unless the source is being checked. */
    OptionalLong sync() throws IOException {
        writer.sync();
        return tracker.state() == SourceTracker.State.APPEND && writer.lastOffset() >= 0
                ? OptionalLong.of(writer.lastOffset() + 1)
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
