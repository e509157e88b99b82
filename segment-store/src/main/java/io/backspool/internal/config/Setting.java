package io.backspool.internal.config;

import java.time.Duration;

/** The settings of the store and of its built-in providers: the one table behind defaults, help and the manual. */
public enum Setting {
    COMPRESSION_TYPE(
            "compression.type",
            "zstd",
            "The codec of stored batches: zstd, lz4, snappy, gzip or none (also spelt uncompressed)."),
    INDEX_FORMAT(
            "index.format",
            "zoned",
            "The indexes of new segments: zoned, zoned-keys, kafka or a provider's name. All three write Kafka's offset"
                    + " and time indexes; zoned adds one that lets a replay skip all that lies outside its window, and"
                    + " zoned-keys also one that lets it skip what lacks its keys."),
    INDEX_INTERVAL_BYTES("index.interval.bytes", 4096, "How many bytes of log lie between index entries, at least."),
    SEGMENT_INDEX_BYTES(
            "segment.index.bytes",
            10 << 20,
            "The size limit of each index file, 24 or more. A segment rolls when one of its indexes is full."),
    ROLL_POLICY(
            "roll.policy",
            "size,age",
            "What starts a new segment: a list of size, age and providers' names. Any one of them is enough."),
    SEGMENT_BYTES("segment.bytes", 1 << 30, "The size at which the size policy rolls a segment, 1024 or more."),
    SEGMENT_MS(
            "segment.ms",
            Duration.ofDays(7).toMillis(),
            "How long after its first append the age policy rolls a segment, by the wall clock."),
    SEGMENT_JITTER_MS(
            "segment.jitter.ms",
            0,
            "The most by which the age policy rolls a segment early, so that partitions do not all roll at once."),
    RETENTION_POLICY(
            "retention.policy",
            "time,size",
            "What removes records: a list of time, size, compact and providers' names. They run in that list's order."),
    CLEANUP_POLICY(
            "cleanup.policy",
            "delete",
            "Kafka's way to set retention.policy: delete, which stands for time,size, or compact, or both."),
    RETENTION_MS("retention.ms", -1, "The age at which the time policy deletes a segment, or -1 to keep all."),
    RETENTION_BYTES(
            "retention.bytes",
            -1,
            "How many bytes of each partition's logs the size policy keeps, at least, or -1 to keep all."),
    STORE_MAX_BYTES(
            "store.max.bytes",
            -1,
            "How many bytes of logs and indexes the whole store may hold, 1024 or more, or -1 for no limit. The oldest"
                    + " segments of all partitions go first. Compacted topics and snapshots count, but are spared."),
    DELETE_RETENTION_MS(
            "delete.retention.ms",
            Duration.ofDays(1).toMillis(),
            "How long the compact policy keeps a tombstone after it first compacted it."),
    MIN_CLEANABLE_DIRTY_RATIO(
            "min.cleanable.dirty.ratio",
            "0.5",
            "The share of the sealed bytes, from 0 to 1, that must be uncompacted before the compact policy starts."),
    MIN_COMPACTION_LAG_MS("min.compaction.lag.ms", 0, "The age below which the compact policy leaves a segment alone."),
    RETENTION_CHECK_INTERVAL_MS(
            "retention.check.interval.ms",
            Duration.ofMinutes(5).toMillis(),
            "How often the connector runs the retention policies."),
    REMOTE_URL(
            "remote.url",
            "",
            "The bucket that the connector uploads to, as s3://bucket/prefix or file:///mnt/backup. The retention policies then govern the bucket too."),
    REMOTE_UPLOAD_INTERVAL_MS(
            "remote.upload.interval.ms",
            Duration.ofMinutes(1).toMillis(),
            "How often new records are uploaded: about the most that is lost if the cluster and the disk both go."),
    LOCAL_RETENTION_MS(
            "local.retention.ms",
            -2,
            "With remote.url, the age at which an uploaded segment leaves the disk, or -2 for when it leaves the bucket."),
    LOCAL_RETENTION_BYTES(
            "local.retention.bytes",
            -2,
            "With remote.url, how many bytes of each partition's logs stay on disk, at least, or -2 for as many as retention.bytes keeps.");

    private final String key;
    private final String defaultValue;
    private final boolean numeric;
    private final String description;

    Setting(String key, Object defaultValue, String description) {
        this.key = key;
        this.defaultValue = defaultValue.toString();
        numeric = defaultValue instanceof Number;
        this.description = description;
    }

    /** The name that users write. */
    public String key() {
        return key;
    }

    /** The value in force when the setting is absent. */
    public String defaultValue() {
        return defaultValue;
    }

    /** Whether the value is a whole number. */
    public boolean numeric() {
        return numeric;
    }

    /** What the setting does. */
    public String description() {
        return description;
    }
}
