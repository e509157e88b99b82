package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** Records with 16-byte keys, one a millisecond, of which one in a thousand is up to a minute late. */
final class Workload {
    static final long START = 1_766_000_000_000L;
    static final int BATCH_BYTES = 16 << 10;
    static final int SEGMENT_BYTES = 128 << 20;

    /** Enough to tell a record from its neighbours, and few enough to stay in the nearest cache. */
    private static final int RANDOM_VALUES = 4;

    private static final int JSON_VALUES = 1 << 14;
    private static final List<String> EVENTS = List.of("placed", "paid", "packed", "shipped", "returned");

    private final byte[] key = new byte[16];
    private final byte[][] values;
    private final long[] times;

    private Workload(int records, byte[][] values, Random random) {
        this.values = values;
        new Random(5).nextBytes(key);
        times = new long[records];
        for (int i = 0; i < records; i++) {
            times[i] = START + i - (random.nextInt(1000) == 0 ? random.nextInt(60_000) : 0);
        }
    }

    static Workload ofRandomValues(int records, int valueBytes) {
        Random random = new Random(1);
        byte[][] values = new byte[RANDOM_VALUES][valueBytes];
        Arrays.stream(values).forEach(random::nextBytes);
        return new Workload(records, values, random);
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

    /** The offsets of the records of {@code [from, to)}. */
    IntStream window(long from, long to) {
        return IntStream.range(0, times.length).filter(i -> times[i] >= from && times[i] < to);
    }

    /** Those of them that come before the first record past the window. */
    IntStream windowUntilPast(long from, long to) {
        return IntStream.range(0, times.length).takeWhile(i -> times[i] < to).filter(i -> times[i] >= from);
    }

    /** All offsets, by timestamp and then by offset. */
    IntStream inTimeOrder() {
        return IntStream.range(0, times.length)
                .mapToLong(i -> (times[i] - START) << Integer.SIZE | i)
                .sorted()
                .mapToInt(pair -> (int) pair);
    }

    /** The right answer of {@link Contestant#read}. */
    long digest(long from, long to) {
        return digest(window(from, to));
    }

    long digest(IntStream offsets) {
        return offsets.mapToLong(i -> digestOf(i, value(i).length)).sum();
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
