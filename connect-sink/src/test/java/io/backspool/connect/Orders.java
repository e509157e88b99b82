package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A seeded stream of records with keys, headers, tombstones and disordered timestamps. */
final class Orders {
    private final Random random = new Random(42);
    private final String topic;
    private final int partitions;
    private int count;

    Orders(String topic, int partitions) {
        this.topic = topic;
        this.partitions = partitions;
    }

    List<ProducerRecord<byte[], byte[]>> next(int records) {
        return Stream.generate(this::next).limit(records).toList();
    }

    private ProducerRecord<byte[], byte[]> next() {
        count++;
        long timestamp = 1_700_000_000_000L + 10L * count - random.nextInt(500);
        byte[] value = new byte[random.nextInt(200)];
        random.nextBytes(value);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                topic,
                count % partitions,
                timestamp,
                ("order-" + count).getBytes(UTF_8),
                count % 17 == 0 ? null : value);
        record.headers().add("trace", Integer.toHexString(random.nextInt()).getBytes(UTF_8));
        return record;
    }
}
