package io.backspool.internal.broker;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Damage;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The offsets, size and timestamps of a broker's partition, as {@code ls} shows them. A broker keeps neither a count of
 * records nor a lowest timestamp, so the first question about those reads the whole partition. Thread-safe.
 */
final class BrokerPartitionSummary implements PartitionSummary {
    private final BrokerLogSnapshot snapshot;
    private final Consumer<String> warnings;
    private final long bytes;
    private @Nullable Count count;

    private record Count(long records, LongSummaryStatistics times, List<Damage> damage) {
        Optional<Instant> time(long timestamp) {
            return times.getCount() == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(timestamp));
        }
    }

    BrokerPartitionSummary(BrokerLogSnapshot snapshot, Consumer<String> warnings) throws IOException {
        this.warnings = warnings;
        this.snapshot = snapshot;
        bytes = snapshot.log.bytes();
    }

    private synchronized Count count() {
        if (count != null) {
            return count;
        }
        long records = 0;
        LongSummaryStatistics times = new LongSummaryStatistics();
        // A cache of its own, because a summary outlives its archive.
        try (SegmentCache cache = new SegmentCache();
                ReadContext context = new ReadContext(cache, warnings, true);
                RecordCursor cursor = snapshot.using(cache).cursor(context, ReadBounds.ALL)) {
            snapshot.warnings(ReadBounds.ALL).forEach(warning -> context.warnOnce(warning, warning));
            for (; cursor.next(); records++) {
                if (cursor.record().timestamp() >= 0) {
                    times.accept(cursor.record().timestamp());
                }
            }
            count = new Count(records, times, context.damage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return count;
    }

    @Override
    public Path store() {
        return snapshot.directory().store();
    }

    @Override
    public String topic() {
        return snapshot.directory().topic();
    }

    @Override
    public int partition() {
        return snapshot.directory().partition();
    }

    @Override
    public int generation() {
        return 0;
    }

    @Override
    public OptionalLong firstOffset() {
        return records() == 0 ? OptionalLong.empty() : OptionalLong.of(snapshot.firstOffset());
    }

    @Override
    public OptionalLong lastOffset() {
        return snapshot.endOffset() == 0 ? OptionalLong.empty() : OptionalLong.of(snapshot.endOffset() - 1);
    }

    @Override
    public Optional<Instant> earliest() {
        return count().time(count().times().getMin());
    }

    @Override
    public Optional<Instant> latest() {
        return count().time(count().times().getMax());
    }

    @Override
    public long records() {
        return count().records();
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public int segments() {
        return snapshot.log.segments();
    }

    @Override
    public List<Note> notes() {
        return List.of();
    }

    @Override
    public List<Damage> damage() {
        return count().damage();
    }
}
