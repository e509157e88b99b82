package io.backspool.bench;

import io.backspool.internal.providers.KafkaIndexFormat;
import io.backspool.spi.Bytes;
import io.backspool.spi.IndexFormat;
import java.io.IOException;

/** The two files of a sealed segment's index in Kafka's format. The segment's base offset is zero. */
record IndexFiles(Bytes offsets, Bytes times) implements IndexFormat.Input {
    IndexFormat.Reader open() throws IOException {
        return new KafkaIndexFormat().reader(this);
    }

    @Override
    public long baseOffset() {
        return 0;
    }

    @Override
    public long logBytes() {
        return Integer.MAX_VALUE;
    }

    @Override
    public boolean sealed() {
        return true;
    }

    @Override
    public Bytes read(String suffix) {
        return suffix.equals(".index") ? offsets : times;
    }
}
