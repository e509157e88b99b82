package io.backspool.model;

/** Which transactional records of a broker's directory are replayed. A store holds only what its sink was given. */
public enum Isolation {
    /** Neither aborted records, nor any from the first open transaction on. */
    READ_COMMITTED,
    /** All records. */
    READ_UNCOMMITTED
}
