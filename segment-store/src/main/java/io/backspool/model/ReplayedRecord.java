package io.backspool.model;

import io.backspool.spi.RecordView;

/**
 * A record that a replay shows in place, without allocating. It is valid only until the visitor returns; {@link
 * ArchivedRecord#copyOf} makes one to keep. Only the store implements this interface.
 */
public interface ReplayedRecord extends RecordView {
    /** The topic. */
    String topic();

    /** The partition. */
    int partition();

    /** Which life of the topic the record is from: 0, and one more each time the topic was recreated. */
    int generation();

    /** Who set the timestamp. */
    TimestampType timestampType();
}
