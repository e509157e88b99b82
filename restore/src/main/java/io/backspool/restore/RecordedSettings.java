package io.backspool.restore;

import java.util.Map;
import java.util.Optional;

/**
 * What becomes of the settings that a snapshot has for a topic, where a restore does not simply create it with them.
 * An empty value stands for the cluster's default.
 *
 * @param replicationFactor the recorded one
 * @param afterRecords set once the records are there, since they would reject, restamp or compact them
 * @param withheld not set, since they would delete restored records
 * @param leftOut each setting that is not carried over, as {@code NAME=VALUE}, with the reason as a sentence
 * @param differing those that a target which exists does not have, and does not get
 */
public record RecordedSettings(
        int replicationFactor,
        Map<String, Optional<String>> afterRecords,
        Map<String, Optional<String>> withheld,
        Map<String, String> leftOut,
        Map<String, String> differing) {}
