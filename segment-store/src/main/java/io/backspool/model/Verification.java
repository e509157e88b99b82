package io.backspool.model;

import java.util.List;

/** The result of checking an archive. Only the store implements this interface. */
public interface Verification {
    /** What is wrong, in the order of topic, partition, generation and offset. It is empty if the archive is valid. */
    List<Finding> findings();

    /** How many segments were checked. */
    long segments();

    /** How many valid records they hold. */
    long records();

    /** The size of their logs and indexes. */
    long bytes();
}
