package io.backspool.internal.config;

import io.backspool.model.BadInputException;
import java.util.function.Predicate;

/** The reserved topic that holds the snapshots of a cluster's topics and groups. Only its exact name selects it. */
public final class SnapshotTopic {
    /** The topic's name. */
    public static final String NAME = "__backspool_snapshots";

    private SnapshotTopic() {}

    /** The name of a partition's directory, for any topic. */
    public static String directoryName(String topic, int partition) {
        // A release without snapshots takes only names with a hyphen for partitions. It would replay, restore and
        // expire this topic like any other if it saw it.
        return topic + (topic.equals(NAME) ? "." : "-") + partition;
    }

    /** Whether a choice of topics names this one, as opposed to matching it among others. */
    public static boolean isNamedBy(Predicate<String> topics) {
        return topics.test(NAME) && !topics.test("_" + NAME) && !topics.test(NAME + "_");
    }

    /** Refuses, with a {@link BadInputException}, to put other records into this topic. */
    public static void refuse(String topic) {
        if (topic.equals(NAME)) {
            throw new BadInputException("The topic " + NAME + " is reserved for a store's own snapshots, and takes no"
                    + " other records. Leave it out; `backspool checkpoint` copies a store with its snapshots.");
        }
    }
}
