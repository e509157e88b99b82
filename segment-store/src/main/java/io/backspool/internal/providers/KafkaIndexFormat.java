package io.backspool.internal.providers;

import io.backspool.spi.IndexFormat;
import io.backspool.spi.Settings;
import java.io.IOException;
import java.util.Set;

/** The {@code kafka} format: {@code .index} and {@code .timeindex}, byte for byte as a broker writes them. */
public final class KafkaIndexFormat implements IndexFormat {
    /** The least log between two index entries. */
    private static final String INTERVAL_BYTES = "index.interval.bytes";

    private static final int DEFAULT_INTERVAL_BYTES = 4096;

    private int intervalBytes = DEFAULT_INTERVAL_BYTES;

    @Override
    public String name() {
        return "kafka";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(INTERVAL_BYTES);
    }

    @Override
    public void configure(Settings settings) {
        intervalBytes = (int) settings.getLong(INTERVAL_BYTES, DEFAULT_INTERVAL_BYTES, 0, Integer.MAX_VALUE);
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
        return writer(files, new KafkaIndexReader(files));
    }

    KafkaIndexWriter writer(Output files, KafkaIndexReader written) throws IOException {
        return new KafkaIndexWriter(files, written, intervalBytes);
    }
}
