package io.backspool.internal.providers;

import io.backspool.spi.Settings;

/** The {@code index.interval.bytes} setting of both built-in index formats: the least log between two index entries. */
final class IndexInterval {
    static final String SETTING = "index.interval.bytes";
    static final int DEFAULT_BYTES = 4096;

    private IndexInterval() {}

    static int from(Settings settings) {
        return (int) settings.getLong(SETTING, DEFAULT_BYTES, 0, Integer.MAX_VALUE);
    }
}
