package io.backspool.internal.cleaner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.config.TopicSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.LogWriter;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.Segment;
import io.backspool.model.ArchivedRecord;
import io.backspool.spi.RetentionPolicy;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One partition of a real store, under a clock that the test moves. */
final class ClockedPartition implements Closeable {
    static final long HOUR = Duration.ofHours(1).toMillis();

    private final Path store;
    private final StoreSettings settings;
    private final List<ArchivedRecord> appended = new ArrayList<>();
    private long now = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();
    private final InstantSource clock = () -> Instant.ofEpochMilli(now);
    private StoreWriter writers;
    private PartitionWriter writer;

    /** Opens a partition with settings written as {@code name=value}. It does not compress, unless they say so. */
    ClockedPartition(Path store, String... lines) throws IOException {
        this.store = store;
        Map<String, String> given = new HashMap<>(Map.of("compression.type", "none"));
        Arrays.stream(lines).map(line -> line.split("=", 2)).forEach(pair -> given.put(pair[0], pair[1]));
        settings = StoreSettings.parse(given);
        writers = StoreWriter.open(Disk.local(), clock, store, settings);
        writer = writers.open(new TopicPartition("orders", 0));
    }

    void restart() throws IOException {
        writers.close();
        writers = StoreWriter.open(Disk.local(), clock, store, settings);
        writer = writers.open(new TopicPartition("orders", 0));
    }

    long now() {
        return now;
    }

    /** Moves the clock, and lets the writer do what is due. */
    void pass(long millis) throws IOException {
        now += millis;
        writer.tick();
    }

    PartitionWriter writer() {
        return writer;
    }

    TopicSettings settings() {
        return settings.forTopic("orders");
    }

    void put(@Nullable String key, @Nullable String value) throws IOException {
        append(writer.lastOffset() + 1, now, key, value);
    }

    /** Appends 100 bytes in a batch of their own. */
    void appendDated(long timestamp) throws IOException {
        append(writer.lastOffset() + 1, timestamp, null, "x".repeat(100));
        writer.flush();
    }

    void append(long offset, long timestamp, @Nullable String key, @Nullable String value) throws IOException {
        ArchivedRecord record = ArchivedRecord.builder("orders", 0)
                .offset(offset)
                .timestamp(timestamp)
                .key(key == null ? null : key.getBytes(UTF_8))
                .value(value == null ? null : value.getBytes(UTF_8))
                .build();
        writer.append(offset, timestamp, record.timestampType(), record.key(), record.value(), List.of());
        appended.add(record);
    }

    List<ArchivedRecord> appended() {
        return List.copyOf(appended);
    }

    void seal() throws IOException {
        writer.flush();
        log().seal();
    }

    /** One background check, with the policies of the settings. */
    void check() throws IOException {
        check(settings().newRetentionPolicies());
    }

    void check(List<RetentionPolicy> policies) throws IOException {
        writer.flush();
        new RetentionEnforcer(policies, clock, false, step -> {}).apply(writer.partition(), log());
    }

    List<Segment> segments() throws IOException {
        writer.flush();
        return log().publishedState().segments();
    }

    private LogWriter log() throws IOException {
        return writer.partition().writers().get(0);
    }

    /** What a reader finds, which must give it no cause for a warning. */
    List<ArchivedRecord> replay(Query query) throws IOException {
        writer.flush();
        List<String> warnings = new ArrayList<>();
        try (Archive archive = Archive.open(List.of(store), warnings::add);
                Replay replay = archive.replay(query)) {
            List<ArchivedRecord> records = replay.stream().toList();
            assertThat(warnings).isEmpty();
            return records;
        }
    }

    List<ArchivedRecord> records() throws IOException {
        return replay(Query.allTopics());
    }

    List<Long> offsets() throws IOException {
        return records().stream().map(ArchivedRecord::offset).toList();
    }

    @Override
    public void close() throws IOException {
        writers.close();
    }
}
