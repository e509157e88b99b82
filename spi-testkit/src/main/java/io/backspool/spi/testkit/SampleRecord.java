package io.backspool.spi.testkit;

import org.jspecify.annotations.Nullable;

/**
 * A record whose key and value are UTF-8 text.
 *
 * @param timestamp -1 for none
 */
public record SampleRecord(
        long offset,
        long timestamp,
        @Nullable String key,
        @Nullable String value) {}
