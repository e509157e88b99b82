package io.backspool.gateway.internal;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.gateway.internal.net.Limits;
import io.backspool.gateway.internal.net.ListenerSettings;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A gateway over a store, on a free port of loopback, with the warnings that it has given. */
public record TestGateway(Archive archive, Gateway gateway, List<String> warnings) implements AutoCloseable {
    /** The timestamp of offset 0 in {@link #write}; each later offset is a millisecond later. */
    public static final long START = 1_700_000_000_000L;

    public static TestGateway start(Path store) throws IOException {
        return start(store, Query.allTopics(), ListenerSettings.loopback());
    }

    public static TestGateway start(Path store, Query query, ListenerSettings settings) throws IOException {
        return start(store, query, settings, Limits.ofThisJvm());
    }

    public static TestGateway start(Path store, Query query, ListenerSettings settings, Limits limits)
            throws IOException {
        List<String> warnings = new CopyOnWriteArrayList<>();
        Archive archive = Archive.open(List.of(store), warnings::add);
        try {
            return new TestGateway(
                    archive, Gateway.start(archive, query, false, settings, limits, warnings::add), warnings);
        } catch (IOException | RuntimeException e) {
            archive.close();
            throw e;
        }
    }

    /** Gives each partition of a topic so many records from offset 0, with the value {@code partition-offset}. */
    public static void write(Path store, String topic, int partitions, int records) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (int partition = 0; partition < partitions; partition++) {
                for (int offset = 0; offset < records; offset++) {
                    writer.append(ArchivedRecord.builder(topic, partition)
                            .offset(offset)
                            .timestamp(START + offset)
                            .value((partition + "-" + offset).getBytes(StandardCharsets.UTF_8))
                            .build());
                }
            }
        }
    }

    /** Gives a new partition an uncompressed batch of one record for each of these sizes of value. */
    public static void writeSized(Path store, String topic, int partition, int... sizes) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", "none"))) {
            for (int offset = 0; offset < sizes.length; offset++) {
                writer.append(ArchivedRecord.builder(topic, partition)
                        .offset(offset)
                        .timestamp(START + offset)
                        .value(new byte[sizes[offset]])
                        .build());
                writer.flush();
            }
        }
    }

    public int port() {
        return gateway.address().getPort();
    }

    public String bootstrap() {
        return "127.0.0.1:" + port();
    }

    public KafkaConsumer<String, String> consumer(Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(Map.of("bootstrap.servers", bootstrap(), "fetch.max.wait.ms", 50));
        all.putAll(settings);
        return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    }

    @Override
    public void close() throws IOException {
        gateway.close();
        archive.close();
    }
}
