package io.backspool.restore;

import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.internal.io.NativeLibraries;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The settings of a restore's producers: sizes that suit its records and targets, and no retries of their own. */
final class ProducerSettings {
    private static final int BUFFER_BYTES = 32 << 20;
    private static final int MIN_BATCH_BYTES = 16 << 10;

    /** With one request in flight, size has to make up for the round trip. */
    private static final int MAX_BATCH_BYTES = 1_000_000;

    private static final int REQUEST_BYTES = 4 << 20;

    /** The producer goes by an estimate of a record's size that is a little too high. */
    private static final int ESTIMATE_BYTES = 1 << 10;

    private static final Duration STALL_LIMIT = Duration.ofMinutes(2);

    /**
     * A broker forgets a producer whose last record is dated more than {@code producer.id.expiration.ms} ago, and then
     * takes any batch from it, repeated or out of order. So idempotence does not hold for old records, and {@link
     * RecoveringProducer} does its work. No request times out, since a broker may still carry out one that has.
     */
    private static final Map<String, Object> FIXED = Map.ofEntries(
            Map.entry("acks", "all"),
            Map.entry("enable.idempotence", false),
            Map.entry("retries", 0),
            Map.entry("max.in.flight.requests.per.connection", 1),
            Map.entry("request.timeout.ms", Integer.MAX_VALUE),
            Map.entry("delivery.timeout.ms", Integer.MAX_VALUE),
            Map.entry("metadata.max.idle.ms", (long) Integer.MAX_VALUE),
            Map.entry("key.serializer", ByteArraySerializer.class),
            Map.entry("value.serializer", ByteArraySerializer.class));

    private final ClientSettings settings;
    private final Map<String, Object> defaults;
    private final long bufferBytes;
    private final int batchBytes;
    private final Duration stallLimit;

    /** What one topic gets: records for so many of its partitions, the largest of so many bytes. */
    record TopicLoad(TargetTopic target, int partitions, long largestRecord) {}

    ProducerSettings(ClientSettings settings, List<TopicPlan> topics) {
        this(
                settings,
                topics.stream()
                        .map(plan ->
                                new TopicLoad(plan.target, plan.stats.partitions().length, plan.stats.largestRecord))
                        .toArray(TopicLoad[]::new));
    }

    /** Batches are as large as lets every partition have two, and the buffer holds the largest record. */
    ProducerSettings(ClientSettings settings, TopicLoad... topics) {
        this.settings = settings;
        long partitions = 0;
        long largest = 0;
        // The producer sends a batch whole, even if that makes the request too large.
        long limit =
                Math.min(Integer.MAX_VALUE, settings.number("max.request.size").orElse(Long.MAX_VALUE));
        for (TopicLoad load : topics) {
            partitions += load.partitions();
            largest = Math.max(largest, load.largestRecord() + ESTIMATE_BYTES);
            limit = Math.min(limit, load.target().limit("max.message.bytes"));
            // A compressed batch can outgrow its estimate, and the producer splits only one beyond max.message.bytes.
            limit = Math.min(limit, load.target().limit("segment.bytes") / (settings.compresses() ? 4 : 1));
        }
        bufferBytes = settings.number("buffer.memory").orElse(BUFFER_BYTES);
        long share = Math.max(MIN_BATCH_BYTES, bufferBytes / 2 / Math.max(1, partitions));
        batchBytes = (int) Math.min(limit, settings.number("batch.size").orElse(Math.min(MAX_BATCH_BYTES, share)));
        defaults = Map.of(
                "max.request.size",
                (int) Math.max(REQUEST_BYTES, largest),
                "buffer.memory",
                Math.max(BUFFER_BYTES, largest));
        stallLimit = Duration.ofMillis(Math.min(
                Integer.MAX_VALUE,
                Math.max(
                        settings.number("delivery.timeout.ms").orElse(STALL_LIMIT.toMillis()),
                        settings.number("max.block.ms").orElse(0))));
    }

    /** A plan makes no producer, and should still refuse what one would. */
    static void check(ClientSettings settings) {
        settings.number("delivery.timeout.ms");
        settings.client(Map.of(), FIXED, ProducerConfig::new);
        NativeLibraries.load(settings.compression());
    }

    /** How many bytes of records may await an answer. */
    long windowBytes() {
        return bufferBytes / 2;
    }

    /** How long the cluster may store nothing. */
    Duration stallLimit() {
        return stallLimit;
    }

    Producer<byte[], byte[]> open(String servers, Duration maxBlock) {
        Map<String, Object> fixed = new HashMap<>(FIXED);
        fixed.putAll(
                Map.of("bootstrap.servers", servers, "batch.size", batchBytes, "max.block.ms", maxBlock.toMillis()));
        return settings.client(defaults, fixed, KafkaProducer::new);
    }
}
