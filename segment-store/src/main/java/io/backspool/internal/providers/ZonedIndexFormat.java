package io.backspool.internal.providers;

import io.backspool.spi.IndexFormat;
import io.backspool.spi.Settings;
import java.io.IOException;
import java.util.Set;

/**
 * The {@code zoned} format: Kafka's two indexes, and a {@code .zoneindex} with the lowest and highest timestamp of each
 * zone. A replay finds its start through the time index, and from there skips every zone outside its window.
 */
public final class ZonedIndexFormat implements IndexFormat {
    private int intervalBytes = IndexInterval.DEFAULT_BYTES;

    @Override
    public String name() {
        return "zoned";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(IndexInterval.SETTING);
    }

    @Override
    public void configure(Settings settings) {
        intervalBytes = IndexInterval.from(settings);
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
        return new ZonedIndexWriter(new KafkaIndexWriter(files, kafka, intervalBytes), files.append(ZoneIndex.SUFFIX));
    }
}
