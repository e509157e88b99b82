package io.backspool.internal.tools;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.util.Optional;

/** Finds stored records so that an import can skip duplicates. It is cheap when a partition's offsets ascend. */
public interface StoredRecordLookup {
    /** The stored record that has this one's topic, partition, generation and offset. */
    Optional<ArchivedRecord> atOffsetOf(ArchivedRecord record) throws IOException;
}
