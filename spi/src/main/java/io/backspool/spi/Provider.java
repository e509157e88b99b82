package io.backspool.spi;

import java.util.Set;

/**
 * What the four extension points have in common.
 *
 * <p>A provider is a public class with a public no-argument constructor, registered for {@link java.util.ServiceLoader}
 * under its extension point's name. The store makes one instance for each partition and never calls it from two
 * threads at once, except that threads share one {@link RemoteStorage} for each URL. It also makes instances only to ask
 * their names and to validate settings, so keep the constructor cheap.
 */
public interface Provider {
    /** The short name that selects this provider in a setting: lower-case letters, digits and hyphens. */
    String name();

    /** The full names of the settings that {@link #configure} reads. The store refuses names that nobody declares. */
    default Set<String> settingNames() {
        return Set.of();
    }

    /**
     * Reads and validates this provider's settings, once, before any work.
     *
     * @throws IllegalArgumentException if a setting is wrong; the message should name it
     */
    default void configure(Settings settings) {}
}
