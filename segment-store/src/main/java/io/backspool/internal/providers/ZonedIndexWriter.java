package io.backspool.internal.providers;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.IndexFormat;
import java.io.IOException;

/** Writes Kafka's indexes, and closes a zone of the {@link ZoneIndex} before each batch that gets an offset entry. */
final class ZonedIndexWriter implements IndexFormat.Writer {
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
