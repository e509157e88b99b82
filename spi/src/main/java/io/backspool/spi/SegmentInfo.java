package io.backspool.spi;

/** One segment: a log file and its indexes. */
public interface SegmentInfo extends Span {
    /** The topic that the segment belongs to. */
    String topic();

    /** The partition that the segment belongs to. */
    int partition();

    /** When the first record was archived, by the wall clock, in epoch milliseconds. */
    long firstAppendMillis();

    /** When the last record was archived, by the wall clock, in epoch milliseconds. */
    long lastAppendMillis();
}
