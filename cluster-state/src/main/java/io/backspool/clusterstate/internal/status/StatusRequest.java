package io.backspool.clusterstate.internal.status;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link StatusCheck} expects of an archive.
 *
 * @param maxSnapshotAge without it, a missing or old snapshot is only a warning
 * @param ignored the kinds of reason that are only warnings
 */
public record StatusRequest(
        List<Path> stores,
        Topics topics,
        Duration maxLag,
        Optional<Duration> maxSnapshotAge,
        Set<StatusFinding.Kind> ignored) {
    /**
     * The topics that should be archived. With no names and no {@code include}, those are all that the archive holds and
     * all others but Kafka's and Connect's own.
     */
    public record Topics(
            Set<String> names,
            @Nullable Pattern include,
            @Nullable Pattern exclude) {
        /** A worker's topics can have any name. These are the ones that manuals and operators give them. */
        private static final Pattern INFRASTRUCTURE =
                Pattern.compile("__.*|(.*[-_.])?connect([-_.].*)?[-_.](configs?|offsets?|status(es)?)");

        boolean expects(String topic, boolean isArchived) {
            if (exclude != null && exclude.matcher(topic).matches()) {
                return false;
            }
            if (isDefault()) {
                return isArchived || !INFRASTRUCTURE.matcher(topic).matches();
            }
            return names.contains(topic)
                    || (include != null && include.matcher(topic).matches());
        }

        boolean isDefault() {
            return names.isEmpty() && include == null;
        }
    }
}
