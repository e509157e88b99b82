package io.backspool.internal.writer;

import io.backspool.internal.batch.BatchEncoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;

/** A few write buffers that any number of partitions take turns with. One thread uses them at a time. */
final class Encoders implements AutoCloseable {
    private static final int MAX_ENCODERS = 16;

    private final Executor background;
    private final Deque<BatchEncoder> free = new ArrayDeque<>();

    /** Longest-standing first. */
    private final Map<PartitionWriter, BatchEncoder> lent = new LinkedHashMap<>();

    Encoders(Executor background) {
        this.background = background;
    }

    BatchEncoder lend(PartitionWriter borrower) {
        if (lent.size() == MAX_ENCODERS) {
            lent.keySet().iterator().next().yieldEncoder();
        }
        BatchEncoder encoder = free.isEmpty() ? new BatchEncoder(background) : free.pop();
        lent.put(borrower, encoder);
        return encoder;
    }

    void takeBack(PartitionWriter borrower) {
        BatchEncoder encoder = lent.remove(borrower);
        if (encoder != null) {
            free.push(encoder);
        }
    }

    @Override
    public void close() {
        free.forEach(BatchEncoder::close);
        free.clear();
    }
}
