package io.backspool.bench;

import io.backspool.ArchiveWriter;
import io.backspool.cluster.Broker;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A topic of {@link ServeSuite}, whose log files a store and a broker share. */
final class SharedTopic {
    static final int PARTITIONS = 4;

    private static final int DISTINCT = 1 << 12;

    private final Shape shape;
    private final Orders orders;
    private final byte[][] values = new byte[DISTINCT][];

    /** The records of a topic at full scale. */
    record Shape(int records, int valueBytes, String compression) {}

    /** A value is as many JSON orders as fill it, and no batch holds one of them twice. */
    SharedTopic(Lab lab, Shape shape) {
        this.shape = shape;
        orders = new Orders(lab.scaled(shape.records()), PARTITIONS);
        int order = 0;
        for (int i = 0; i < DISTINCT; i++) {
            values[i] = new byte[shape.valueBytes()];
            for (int at = 0; at < values[i].length; ) {
                byte[] part = orders.value(order++);
                System.arraycopy(part, 0, values[i], at, Math.min(part.length, values[i].length - at));
                at += part.length;
            }
        }
    }

    String name() {
        return shape.compression() + "-" + shape.valueBytes();
    }

    int records() {
        return orders.records();
    }

    /** The size of all keys and values. */
    long bytes() {
        return (long) records() * (orders.key(0).length + shape.valueBytes());
    }

    void store(Path store) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", shape.compression()))) {
            for (int i = 0; i < records(); i++) {
                writer.partition(name(), orders.partition(i))
                        .append(
                                orders.offset(i),
                                orders.time(i),
                                TimestampType.CREATE,
                                orders.key(i),
                                values[i % DISTINCT],
                                List.of());
            }
        }
    }

    /** A broker that creates a partition takes over the logs that lie in its directory, and indexes them. */
    void share(Path store, Broker broker) throws IOException {
        for (int partition = 0; partition < PARTITIONS; partition++) {
            Path directory = Files.createDirectory(broker.logDir().resolve(name() + "-" + partition));
            for (Path log : logs(store, partition)) {
                Files.createLink(directory.resolve(log.getFileName()), log);
            }
        }
        broker.createTopic(name(), PARTITIONS);
    }

    /** Throws unless the broker still has the store's files, and no others. */
    void checkShared(Path store, Broker broker) throws IOException {
        for (int partition = 0; partition < PARTITIONS; partition++) {
            List<Path> ours = logs(store, partition);
            List<Path> theirs = logs(broker.logDir(), partition);
            Lab.check("The number of the broker's logs", theirs.size(), ours.size());
            for (int i = 0; i < ours.size(); i++) {
                if (!Files.isSameFile(ours.get(i), theirs.get(i))) {
                    throw new IllegalStateException("The broker has replaced " + theirs.get(i));
                }
            }
        }
    }

    private List<Path> logs(Path root, int partition) throws IOException {
        try (Stream<Path> files = Files.walk(root.resolve(name() + "-" + partition))) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList();
        }
    }

    /** Throws unless this is the record that belongs at its offset. */
    void check(ConsumerRecord<byte[], byte[]> record) {
        int i = Math.toIntExact(record.offset() * PARTITIONS + record.partition());
        if (!Arrays.equals(record.key(), orders.key(i)) || !Arrays.equals(record.value(), values[i % DISTINCT])) {
            throw new IllegalStateException(
                    "A wrong record came from partition " + record.partition() + " at offset " + record.offset());
        }
    }

    @Override
    public String toString() {
        return shape.valueBytes() + " B, " + shape.compression();
    }
}
