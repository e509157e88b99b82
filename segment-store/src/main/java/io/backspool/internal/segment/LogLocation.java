package io.backspool.internal.segment;

import java.nio.file.Path;

/**
 * Which generation of which partition a log is, and in which store, as queries compare it and messages name it. Its
 * paths are only names: nothing opens them. Its {@code toString} is the {@link #name}.
 */
public interface LogLocation {
    /** The store, or the broker's log directory. */
    Path store();

    /** What holds the segments. */
    Path path();

    /** The topic. */
    String topic();

    /** The partition. */
    int partition();

    /** The generation, which is 0 until the topic is recreated. */
    int generation();

    /** A file under its own name. */
    default Path file(long baseOffset, String suffix) {
        return path().resolve(SegmentFileNames.of(baseOffset, suffix));
    }

    /** A segment's log under its own name. */
    default Path log(Segment segment) {
        return file(segment.baseOffset(), SegmentFileNames.LOG);
    }

    /** What holds one of a segment's indexes. */
    default Path index(Segment segment, String suffix) {
        return file(segment.baseOffset(), suffix);
    }

    /** What a user can do about damage in the log. */
    default String damageAdvice() {
        return "Run `backspool repair --store " + store() + "`, or replay with --skip-damaged.";
    }

    /** Why the whole log is missing, if it is. */
    default String whyMissing() {
        return "the files in " + path() + " were deleted";
    }

    /** What a user can do about that. */
    default String missingAdvice() {
        return "Put it back from a copy, or give it up with `backspool drop --store " + store() + " --topic " + topic()
                + " --partition " + partition() + " --generation " + generation() + "`.";
    }

    /** Whether another log belongs to the same partition, in whichever store and generation. */
    default boolean isOfSamePartition(LogLocation other) {
        return partition() == other.partition() && topic().equals(other.topic());
    }

    /** The name that users know a generation by. */
    static String name(String topic, int partition, int generation) {
        return topic + "-" + partition + (generation == 0 ? "" : " (generation " + generation + ")");
    }
}
