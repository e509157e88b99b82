package io.backspool.internal.record;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.TimestampType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Seeded runs of awkward records, in ascending order of offset. */
final class SampleRecords {
    private static final List<String> HEADER_NAMES = List.of("", "trace", "trace", "größe", "名前🙂", "n".repeat(200));

    private SampleRecords() {}

    /** Runs of either timestamp type, with gaps between offsets and time that jumps both ways. */
    static List<ArchivedRecord> mixed(Random random, int count) {
        List<ArchivedRecord> records = new ArrayList<>();
        long offset = random.nextBoolean() ? 0 : random.nextLong(1L << 62);
        long brokerTime = -1;
        for (int i = 0; i < count; i++) {
            if (random.nextInt(12) == 0) {
                brokerTime = random.nextBoolean() ? -1 : random.nextLong(1L << 41);
            }
            ArchivedRecord.Builder record = content(random).offset(offset);
            records.add(
                    brokerTime < 0
                            ? stamped(record, createTime(random), TimestampType.CREATE)
                            : stamped(record, brokerTime, TimestampType.LOG_APPEND));
            offset += random.nextInt(8) == 0 ? 1 + random.nextInt(100_000) : 1;
        }
        return records;
    }

    /** Sets the timestamp and builds. A record with no timestamp has no timestamp type either. */
    static ArchivedRecord stamped(ArchivedRecord.Builder record, long timestamp, TimestampType type) {
        return timestamp == ArchivedRecord.NO_TIMESTAMP
                ? record.build()
                : record.timestamp(timestamp, type).build();
    }

    private static long createTime(Random random) {
        return switch (random.nextInt(12)) {
            case 0 -> ArchivedRecord.NO_TIMESTAMP;
            case 1 -> 0;
            case 2 -> Long.MAX_VALUE;
            default -> 1_700_000_000_000L + random.nextInt(100_000);
        };
    }

    private static ArchivedRecord.Builder content(Random random) {
        ArchivedRecord.Builder record = ArchivedRecord.builder("orders", 0)
                .key(field(random, 70))
                .value(field(random, random.nextInt(60) == 0 ? 400_000 : 2000));
        for (int headers = random.nextInt(7) - 3; headers > 0; headers--) {
            record.header(HEADER_NAMES.get(random.nextInt(HEADER_NAMES.size())), field(random, 70));
        }
        return record;
    }

    /** Null, empty, compressible or noise. */
    private static byte @Nullable [] field(Random random, int maxBytes) {
        int kind = random.nextInt(6);
        if (kind == 0) {
            return null;
        }
        byte[] bytes = new byte[kind == 1 ? 0 : random.nextInt(maxBytes)];
        if (kind < 4) {
            Arrays.fill(bytes, (byte) random.nextInt());
        } else {
            random.nextBytes(bytes);
        }
        return bytes;
    }
}
