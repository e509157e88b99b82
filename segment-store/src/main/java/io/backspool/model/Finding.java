package io.backspool.model;

import java.nio.file.Path;
import java.util.Optional;

/** Something that is wrong in a store. Only the store implements this interface. */
public interface Finding {
    /** The kind of file that is at fault. */
    enum Kind {
        /** A log. Records are lost if there is {@link Finding#damage}. */
        LOG,
        /** An index. Replays are slower, and still exact. */
        INDEX,
        /** A manifest. Replays are slower, and still exact. */
        MANIFEST,
        /**
         * A generation's whole directory, which was deleted. A repair cannot bring it back; {@code Drop} gives it up.
         */
        DIRECTORY,
        /** The file with a generation's topic ID. No record is lost. */
        TOPIC_ID
    }

    /** The kind of file that is at fault. */
    Kind kind();

    /** The topic. */
    String topic();

    /** The partition. */
    int partition();

    /** The generation. */
    int generation();

    /** The manifest, the log of the segment, the file of the topic ID, or the deleted directory. */
    Path file();

    /** What is wrong and where, in words. */
    String message();

    /** The records that cannot be read, if there are any. */
    Optional<Damage> damage();
}
