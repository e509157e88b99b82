package io.backspool.restore;

import io.backspool.model.ReplayedRecord;
import io.backspool.restore.RestoreRequest.Partitioning;
import io.backspool.spi.Bytes;
import org.apache.kafka.common.utils.Utils;

/**
 * Picks the partitions of one target for one pass over the records. Every pass picks the same, so a restore can resume.
 */
final class PartitionRouter {
    private final boolean byKey;
    private final int partitions;
    private int turn = -1;

    PartitionRouter(RestoreRequest request, int partitions) {
        byKey = request.partitioning == Partitioning.KEY;
        this.partitions = partitions;
    }

    int partitionOf(ReplayedRecord record) {
        if (!byKey) {
            return record.partition();
        }
        Bytes key = record.key();
        if (key == null) {
            turn = (turn + 1) % partitions;
            return turn;
        }
        return Utils.toPositive(Utils.murmur2(key.toArray())) % partitions;
    }
}
