package io.backspool.spi;

/**
 * A run of records in a log. Its time bounds are inclusive and ignore records that have no timestamp; if no record has
 * one, the minimum is greater than the maximum.
 */
public interface Span {
    /** The lowest offset that the run covers. The first record's offset may be higher. */
    long baseOffset();

    /** The offset of the last record. */
    long lastOffset();

    /** The number of records. */
    long recordCount();

    /** The size in the log, after compression. */
    long sizeBytes();

    /** The lowest timestamp, in epoch milliseconds. */
    long minTimestamp();

    /** The highest timestamp, in epoch milliseconds, or -1 if no record has one. */
    long maxTimestamp();
}
