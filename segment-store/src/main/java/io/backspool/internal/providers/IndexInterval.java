package io.backspool.internal.providers;

import io.backspool.spi.Settings;

/** The setting that both formats share: how much log lies between two index entries, at least. */
final class IndexInterval {
    static final String SETTING = "index.interval.bytes";
    static final int DEFAULT_BYTES = 4096;

    private IndexInterval() {}

    static int from(Settings settings) {
        return (int) settings.getLong(SETTING, DEFAULT_BYTES, 0, Integer.MAX_VALUE);
    }
}
