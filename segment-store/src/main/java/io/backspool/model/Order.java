package io.backspool.model;

/** The order in which a replay returns records. */
public enum Order {
    /** Keeps each partition in offset order, and always takes the partition whose next record is earliest. */
    MERGED,
    /** Goes partition by partition, sorted by topic and number. */
    OFFSET
}
