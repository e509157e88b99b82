package io.backspool.internal.providers;

import io.backspool.spi.IndexFormat;
import io.backspool.spi.Settings;
import java.io.IOException;
import java.util.Set;

/** The {@code kafka} format: {@code .index} and {@code .timeindex}, byte for byte as a broker writes them. */
public final class KafkaIndexFormat implements IndexFormat {
    private int intervalBytes = IndexInterval.DEFAULT_BYTES;

    @Override
    public String name() {
        return "kafka";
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
        return Set.of(OffsetIndex.SUFFIX, TimeIndex.SUFFIX);
    }

    @Override
    public Reader reader(Input files) throws IOException {
        return new KafkaIndexReader(files);
    }

    @Override
    public Writer writer(Output files) throws IOException {
        return new KafkaIndexWriter(files, new KafkaIndexReader(files), intervalBytes);
    }
}
