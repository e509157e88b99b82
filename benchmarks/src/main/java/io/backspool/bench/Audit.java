package io.backspool.bench;

import java.nio.ByteBuffer;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/** Holds the records that a contestant returns against those that it should, byte for byte and in order. */
final class Audit {
    private final Workload workload;
    private final PrimitiveIterator.OfInt expected;

    /** Expects the records at these offsets. */
    Audit(Workload workload, IntStream offsets) {
        this.workload = workload;
        expected = offsets.iterator();
    }

    void accept(long offset, long time, ByteBuffer key, ByteBuffer value) {
        if (!expected.hasNext()) {
            throw new IllegalStateException("The record at offset " + offset + " is one too many");
        }
        int record = expected.nextInt();
        Lab.check("The next offset", offset, record);
        if (time != workload.time(record)
                || !key.equals(ByteBuffer.wrap(workload.key()))
                || !value.equals(ByteBuffer.wrap(workload.value(record)))) {
            throw new IllegalStateException("The record at offset " + offset + " is not the one that was appended");
        }
    }

    void end() {
        if (expected.hasNext()) {
            throw new IllegalStateException("The record at offset " + expected.nextInt() + " is missing");
        }
    }
}
