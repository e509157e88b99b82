package io.backspool.internal.record;

/** The codec of a record batch. The ordinal is the id that Kafka stores in a batch's attributes. */
public enum Compression {
    NONE,
    GZIP,
    SNAPPY,
    LZ4,
    ZSTD
}
