package io.backspool.restore;

import java.util.Map;
import java.util.Optional;

/**
 * The settings of an old topic, from a snapshot, that a restore applies late or not at all. {@link
 * TopicPlan#configToCreate} has the others. An empty value stands for the cluster's default.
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
