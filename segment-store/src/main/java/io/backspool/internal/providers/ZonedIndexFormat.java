package io.backspool.internal.providers;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.IndexFormat;
import io.backspool.spi.Settings;
import java.io.IOException;
import java.io.Writer;
import java.util.Set;

/**
 * The {@code zoned} format: Kafka's two indexes, and a {@code .zoneindex} with the lowest and highest timestamp of each
 * zone. A replay finds its start through the time index, and from there skips every zone outside its window.
 */
public final class ZonedIndexFormat implements IndexFormat {
    /** The name of the default format. */
    public static final String NAME = "zoned";

    private final KafkaIndexFormat kafkaFormat = new KafkaIndexFormat();

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Set<String> settingNames() {
        return kafkaFormat.settingNames();
    }

    @Override
    public void configure(Settings settings) {
        kafkaFormat.configure(settings);
    }

    @Override
    public Set<String> suffixes() {
        return Set.of(OffsetIndex.SUFFIX, TimeIndex.SUFFIX, ZoneIndex.SUFFIX);
    }

    @Override
    public Reader reader(Input files) throws IOException {
        KafkaIndexReader kafka = new KafkaIndexReader(files);
        return new ZonedIndexReader(kafka, ZoneIndex.open(files, kafka));
    }

    @Override
    public Writer writer(Output files) throws IOException {
        KafkaIndexReader kafka = new KafkaIndexReader(files);
        // Zones that are out of step with the offset index must be rebuilt, not extended.
        ZoneIndex.open(files, kafka);
        return new ZonedIndexWriter(kafkaFormat.writer(files, kafka), files.append(ZoneIndex.SUFFIX));
    }

    /** Finds a window's first zone through Kafka's indexes, and the others in the {@link ZoneIndex}. */
    private record ZonedIndexReader(KafkaIndexReader kafka, ZoneIndex index) implements IndexFormat.Reader {
        @Override
        public long indexedBytes() {
            return kafka.indexedBytes();
        }

        @Override
        public long floorPosition(long offset) {
            return kafka.floorPosition(offset);
        }

        @Override
        public void zones(long min, long max, IndexFormat.Zones out) {
            if (min > max || min > kafka.maxTimestamp()) {
                return;
            }
            // Any zone may hold records without a timestamp, because its bounds ignore them.
            boolean everyZone = min <= TimeIndex.NO_TIMESTAMP;
            for (int slot = kafka.slotBefore(min) + 1; slot < index.count(); slot++) {
                long lowest = index.minTimestamp(slot);
                if (lowest > max && !everyZone) {
                    continue;
                }
                long highest = index.maxTimestamp(slot);
                if (highest >= min && !out.add(index.end(slot - 1), index.end(slot), lowest, highest)) {
                    return;
                }
            }
        }
    }

    /** Writes Kafka's indexes, and closes a zone before each batch that gets an offset entry. */
    private static final class ZonedIndexWriter implements IndexFormat.Writer {
        private final KafkaIndexWriter kafka;
        private final IndexFormat.Appender zoneFile;

        // The open zone. It needs no restoring, because a resumed writer is given all of its batches again.
        private int end;
        private long minTimestamp = Long.MAX_VALUE;
        private long maxTimestamp = TimeIndex.NO_TIMESTAMP;

        ZonedIndexWriter(KafkaIndexWriter kafka, IndexFormat.Appender zoneFile) {
            this.kafka = kafka;
            this.zoneFile = zoneFile;
        }

        @Override
        public void append(BatchInfo batch) throws IOException {
            if (kafka.isEntryDue(batch)) {
                closeZone();
            }
            kafka.append(batch);
            end = Math.toIntExact(batch.position() + batch.sizeBytes());
            if (batch.maxTimestamp() > TimeIndex.NO_TIMESTAMP) {
                minTimestamp = Math.min(minTimestamp, batch.minTimestamp());
                maxTimestamp = Math.max(maxTimestamp, batch.maxTimestamp());
            }
        }

        @Override
        public void seal() throws IOException {
            if (end > 0) {
                closeZone();
            }
            kafka.seal();
        }

        private void closeZone() throws IOException {
            ZoneIndex.write(zoneFile, end, Math.min(minTimestamp, maxTimestamp), maxTimestamp);
            minTimestamp = Long.MAX_VALUE;
            maxTimestamp = TimeIndex.NO_TIMESTAMP;
        }
    }
}
