package io.backspool.spi;

import java.util.Optional;

/** The settings in force for one topic, with its overrides applied. A provider may keep this object. */
public interface Settings {
    /** The setting's text without surrounding white space, or empty if it is not set. */
    Optional<String> get(String name);

    /**
     * A whole number from {@code min} to {@code max}, or {@code fallback} if the setting is not set.
     *
     * @throws IllegalArgumentException that names the setting, if it is anything else
     */
    long getLong(String name, long fallback, long min, long max);

    /**
     * A number from {@code min} to {@code max}, or {@code fallback} if the setting is not set.
     *
     * @throws IllegalArgumentException that names the setting, if it is anything else
     */
    double getDouble(String name, double fallback, double min, double max);
}
