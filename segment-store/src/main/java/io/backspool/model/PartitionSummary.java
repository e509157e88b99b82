package io.backspool.model;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** What one generation of one partition holds, in one store. Only the store implements this interface. */
public interface PartitionSummary {
    /** The store's directory. */
    Path store();

    /** The topic. */
    String topic();

    /** The partition. */
    int partition();

    /** Which life of the topic this is: 0, and one more each time the topic was recreated. */
    int generation();

    /**
     * The ID of the topic that this generation holds, as Kafka's tools print it. A broker's directory has it, and a
     * store has it if the sink could ask the cluster. The generations before and after a truncation share one ID.
     */
    default Optional<String> topicId() {
        return Optional.empty();
    }

    /** The lowest offset that is covered, or empty if there are no records. Its own record may be absent. */
    OptionalLong firstOffset();

    /** The last offset that was ever archived, even if it has expired since. */
    OptionalLong lastOffset();

    /**
     * The offset up to which the topic has been read: the one after the last record, or a later one if the sink has
     * since passed records that it filtered out or rejected. A sink is not shown the transaction markers and aborted
     * records at a topic's end, so this stays short of them.
     */
    default long nextOffset() {
        return lastOffset().orElse(-1) + 1;
    }

    /** The lowest timestamp, or empty if no record has one. */
    Optional<Instant> earliest();

    /** The highest timestamp, or empty if no record has one. */
    Optional<Instant> latest();

    /** The number of records. */
    long records();

    /** The size of the logs and their indexes. */
    long bytes();

    /** The number of segments. */
    int segments();

    /** Gaps and other caveats, oldest first. */
    List<Note> notes();

    /**
     * What the counts leave out: a generation whose files were deleted, or what cannot be read of a broker's logs. A
     * store's logs are not read for a summary, so only a verification finds damage in them.
     */
    default List<Damage> damage() {
        return List.of();
    }
}
