package io.backspool.model;

/** Who set a record's timestamp. */
public enum TimestampType {
    /** The producer. */
    CREATE,
    /** The broker, when it appended the record. */
    LOG_APPEND,
    /** Nobody: the timestamp is {@link ArchivedRecord#NO_TIMESTAMP}. */
    UNKNOWN
}
