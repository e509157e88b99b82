package io.backspool.internal.broker;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Damage;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * The result of reading every batch and record of a broker's partition, for verify.
 *
 * @param baseOffsets those of the segments, whose indexes are still to be checked
 * @param records the valid records, committed or not
 */
public record BrokerCheck(
        GenerationDirectory directory,
        List<Damage> damage,
        List<Long> baseOffsets,
        long segments,
        long records,
        long bytes) {
    static BrokerCheck of(BrokerLogSnapshot uncommitted, Consumer<String> warnings) throws IOException {
        BrokerLog log = uncommitted.log;
        uncommitted.warnings(ReadBounds.ALL).forEach(warnings);
        // A cursor that is asked for more than there is would warn of the log's end again.
        ReadBounds stored = ReadBounds.offsets(0, uncommitted.endOffset());
        try (ReadContext context = ReadContext.collectingDamage(log.cache(), warnings);
                RecordCursor cursor = uncommitted.cursor(context, stored)) {
            long records = 0;
            while (cursor.next()) {
                records++;
            }
            List<Long> baseOffsets =
                    log.logs().stream().map(Segment::baseOffset).toList();
            return new BrokerCheck(
                    log.directory(), context.damage(), baseOffsets, log.segments(), records, log.bytes());
        }
    }
}
