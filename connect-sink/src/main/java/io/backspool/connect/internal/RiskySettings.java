package io.backspool.connect.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkTask;

/**
 * The warnings that a task logs for settings that work, but are rarely meant. Validation has no way to show a warning.
 */
final class RiskySettings {
    static final String AUTO_COMMIT = "consumer.override.enable.auto.commit";

    private static final String SECRETS = "Connect's config topic holds every connector's settings, secrets included,"
            + " and whoever can read the store can read them.";

    private RiskySettings() {}

    static List<String> warnings(Map<String, String> settings) {
        List<String> warnings = new ArrayList<>();
        String regex = SinkConfig.text(settings, SinkTask.TOPICS_REGEX_CONFIG);
        // A task is not told the topic's name. These are the ones in Kafka's example and in common Docker images.
        if (!regex.isEmpty()
                && Stream.of("connect-configs", "_connect-configs", "docker-connect-configs")
                        .anyMatch(Pattern.compile(regex).asMatchPredicate())) {
            warnings.add(SinkTask.TOPICS_REGEX_CONFIG + "=" + regex
                    + " matches the usual names of Connect's own topics. " + SECRETS + " To leave them out, use "
                    + SinkTask.TOPICS_REGEX_CONFIG + "=(?!_|.*connect-).*");
        }
        if (commitsAutomatically(settings)) {
            warnings.add(AUTO_COMMIT + "=true commits offsets before their records are fsynced. "
                    + (SinkConfig.resumesFromGroup(settings)
                            ? "With resume.from=group a crash can then lose records."
                            : "The group's lag then does not show what is safe.")
                    + " Remove that line.");
        }
        // A config provider may have changed a value since it was validated, and archiving does not depend on these.
        warnings.addAll(SourceAdminConfig.problems(settings).values());
        return warnings;
    }

    /** The warning on a topic that has been assigned, if its name is like that of a Connect cluster's config topic. */
    static Optional<String> warningOn(String topic) {
        String name = topic.toLowerCase(Locale.ROOT);
        return name.contains("connect") && name.contains("config")
                ? Optional.of("The topic " + topic + " is being archived, and may be one of Connect's own. " + SECRETS)
                : Optional.empty();
    }

    static boolean commitsAutomatically(Map<String, String> settings) {
        return SinkConfig.text(settings, AUTO_COMMIT).equalsIgnoreCase("true");
    }
}
