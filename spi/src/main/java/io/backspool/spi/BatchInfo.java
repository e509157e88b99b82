package io.backspool.spi;

/** One record batch. */
public interface BatchInfo extends Span {
    /** The byte of the segment's log at which the batch starts. */
    long position();
}
