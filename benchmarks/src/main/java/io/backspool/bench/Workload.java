package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Records with 16-byte keys, one a millisecond, of which one in a thousand is up to a minute late. */
final class Workload {
    static final long START = 1_766_000_000_000L;
    static final int BATCH_BYTES = 16 << 10;
    static final int SEGMENT_BYTES = 128 << 20;

    private static final int JSON_VALUES = 1 << 14;
    private static final List<String> EVENTS = List.of("placed", "paid", "packed", "shipped", "returned");

    private final byte[] key = new byte[16];
    private final byte[][] values;
    private final long[] times;

    private Workload(int records, byte[][] values, Random random) {
        this.values = values;
        times = new long[records];
        for (int i = 0; i < records; i++) {
            times[i] = START + i - (random.nextInt(1000) == 0 ? random.nextInt(60_000) : 0);
        }
    }

    static Workload ofRandomValues(int records, int valueBytes) {
        Random random = new Random(1);
        byte[] value = new byte[valueBytes];
        random.nextBytes(value);
        return new Workload(records, new byte[][] {value}, random);
    }

    /** Order events of about 120 bytes. No batch holds the same one twice. */
    static Workload ofJsonValues(int records) {
        Random random = new Random(2);
        byte[][] values = new byte[JSON_VALUES][];
        Arrays.setAll(
                values,
                i -> String.format(
                                Locale.ROOT,
                                "{\"order\":\"o-%08d\",\"customer\":\"c-%06d\",\"event\":\"%s\",\"cents\":%d,\"currency\":\"EUR\",\"trace\":\"%016x\"}",
                                i,
                                random.nextInt(1_000_000),
                                EVENTS.get(random.nextInt(EVENTS.size())),
                                random.nextInt(50_000),
                                random.nextLong())
                        .getBytes(UTF_8));
        return new Workload(records, values, random);
    }

    int records() {
        return times.length;
    }

    long time(int record) {
        return times[record];
    }

    byte[] key() {
        return key;
    }

    byte[] value(int record) {
        return values[record & (values.length - 1)];
    }

    /** The right answer of {@link Contestant#read}. */
    long digest(long from, long to) {
        long digest = 0;
        for (int i = 0; i < times.length; i++) {
            digest += times[i] >= from && times[i] < to ? digestOf(i, value(i).length) : 0;
        }
        return digest;
    }

    /** What one record adds to a digest. */
    static long digestOf(long offset, long valueBytes) {
        return 31 * offset + valueBytes;
    }

    /** The right answer of {@link Contestant#seek}. No record is early, so none before the one due then can match. */
    long firstAt(long time) {
        int record = (int) Math.max(0, time - START);
        while (times[record] < time) {
            record++;
        }
        return record;
    }
}
