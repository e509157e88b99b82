package io.backspool.cli.internal;

import io.backspool.model.Removal;
import io.backspool.text.internal.HumanFormat;

/** The words for what retention removes, from a store or a bucket. */
final class RemovalText {
    private RemovalText() {}

    static String of(Removal step, boolean done) {
        String segments = segments(step.segments(), step.firstOffset(), step.lastOffset(), step.bytes());
        String action = step.deletesSegments()
                ? (done ? "deleted " : "would delete ") + segments + " with "
                : (done ? "rewrote " : "would rewrite ") + segments + " without ";
        return HumanFormat.partition(step.topic(), step.partition(), step.generation()) + ": " + step.policy() + " "
                + action + HumanFormat.count(step.records(), "record");
    }

    static String segments(int count, long firstOffset, long lastOffset, long bytes) {
        return HumanFormat.count(count, "segment") + " (offsets " + firstOffset + "-" + lastOffset + ", "
                + HumanFormat.size(bytes) + ")";
    }
}
