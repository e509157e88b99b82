package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.Order;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;

/** The records of the suites that run other processes: 16-byte keys and 100-byte JSON values, dealt out in turn. */
final class Orders {
    static final String TOPIC = "orders";

    private static final int DISTINCT = 1 << 16;
    private static final List<String> EVENTS = List.of("created", "charged", "shipped", "refused");

    private final int partitions;
    private final int perPartition;
    private final byte[][] keys = new byte[DISTINCT][];
    private final byte[][] values = new byte[DISTINCT][];

    Orders(int records, int partitions) {
        this.partitions = partitions;
        perPartition = Math.max(1, records / partitions);
        Random random = new Random(4);
        for (int i = 0; i < DISTINCT; i++) {
            keys[i] = String.format(Locale.ROOT, "customer-%07d", random.nextInt(10_000_000))
                    .getBytes(UTF_8);
            values[i] = String.format(
                            Locale.ROOT,
                            "{\"order\":\"o-%09d\",\"event\":\"%s\",\"cents\":%d,\"currency\":\"EUR\",\"trace\":\"%017x\"}",
                            i,
                            EVENTS.get(random.nextInt(EVENTS.size())),
                            10_000 + random.nextInt(90_000),
                            random.nextLong())
                    .getBytes(UTF_8);
            Lab.check("The length of a value", values[i].length, 100);
        }
    }

    int partitions() {
        return partitions;
    }

    int records() {
        return partitions * perPartition;
    }

    int partition(int record) {
        return record % partitions;
    }

    long offset(int record) {
        return record / partitions;
    }

    long time(int record) {
        return Workload.START + record;
    }

    byte[] key(int record) {
        return keys[record % DISTINCT];
    }

    byte[] value(int record) {
        return values[record % DISTINCT];
    }

    void store(Path store) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (int i = 0; i < records(); i++) {
                writer.partition(TOPIC, partition(i))
                        .append(offset(i), time(i), TimestampType.CREATE, key(i), value(i), List.of());
            }
        }
    }

    /** Throws unless a store holds exactly these records, byte for byte. */
    void checkStored(Path store) throws IOException {
        int[] next = new int[partitions];
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(Query.allTopics().order(Order.OFFSET))) {
            replay.scan(stored -> {
                Lab.check("The next offset", stored.offset(), next[stored.partition()]++);
                check(
                        store.toString(),
                        stored.partition(),
                        stored.offset(),
                        stored.timestamp(),
                        requireNonNull(stored.key()).toArray(),
                        requireNonNull(stored.value()).toArray());
            });
        }
        for (int count : next) {
            Lab.check("The number of records in a partition", count, perPartition);
        }
    }

    /** Throws unless this is the record that belongs at its offset. */
    void check(String holder, int partition, long offset, long time, byte[] key, byte[] value) {
        int record = Math.toIntExact(offset * partitions + partition);
        if (time != time(record) || !Arrays.equals(key, key(record)) || !Arrays.equals(value, value(record))) {
            throw new IllegalStateException(
                    holder + " holds a wrong record in partition " + partition + " at offset " + offset);
        }
    }
}
