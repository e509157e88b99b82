package io.backspool.internal.providers;

import io.backspool.spi.IndexFormat;

/** Finds a window's first zone through Kafka's indexes, and the others in the {@link ZoneIndex}. */
final class ZonedIndexReader implements IndexFormat.Reader {
    private final KafkaIndexReader kafka;
    private final ZoneIndex zones;

    ZonedIndexReader(KafkaIndexReader kafka, ZoneIndex zones) {
        this.kafka = kafka;
        this.zones = zones;
    }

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
        for (int slot = kafka.slotBefore(min) + 1; slot < zones.count(); slot++) {
            long lowest = zones.minTimestamp(slot);
            if (lowest > max && !everyZone) {
                continue;
            }
            long highest = zones.maxTimestamp(slot);
            if (highest >= min && !out.add(zones.end(slot - 1), zones.end(slot), lowest, highest)) {
                return;
            }
        }
    }
}
