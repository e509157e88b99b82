package io.backspool.model;

/** The order in which a replay returns records. */
public enum Order {
    /** Keeps each partition in offset order, and always takes the partition whose next record is earliest. */
    MERGED,
    /** Goes partition by partition, sorted by topic and number. */
    OFFSET,
    /**
     * By timestamp, topic, partition, generation and offset; records with no timestamp come first. Where timestamps are
     * badly disordered, this uses temporary files under {@code java.io.tmpdir}.
     */
    TIME
}
