package io.backspool.internal.fetch;

/** A record's offset and timestamp, as ListOffsets answers with them. */
public record TimedOffset(long offset, long timestamp) {}
