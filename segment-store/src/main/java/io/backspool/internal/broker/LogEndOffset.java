package io.backspool.internal.broker;

import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The log end offset of a broker's partition, found by reading its last segment. The high watermark on disk is stale,
 * so it is only compared with the end.
 *
 * @param offset the offset after the last batch, valid or damaged
 * @param warnings what is wrong at the end
 */
record LogEndOffset(long offset, List<String> warnings) {
    /** Reads the last log from its last index entry on. */
    static LogEndOffset of(ReadContext context, BrokerLog log) throws IOException {
        List<String> warnings = new ArrayList<>();
        ReadBounds last = ReadBounds.offsets(Long.MAX_VALUE - 1, Long.MAX_VALUE);
        BrokerBatchScan scan = new BrokerBatchScan(context, log, last, BrokerBatchScan.Losses.IGNORED);
        while (scan.next()) {
            // Only the place where it stops matters.
        }
        if (scan.tornWritePosition() >= 0) {
            warnings.add(String.format(
                    Locale.ROOT,
                    "%s ends in a batch that the broker had not finished writing, at byte %,d. It is left out.",
                    log.location().log(log.logs().get(log.logs().size() - 1)),
                    scan.tornWritePosition()));
        }
        long end = Math.max(log.startOffset(), scan.nextOffset());
        if (end < log.checkpoints().highWatermark()) {
            warnings.add(String.format(
                    Locale.ROOT,
                    "%s ends before its high watermark, without offsets %,d to %,d. It was copied while the broker"
                            + " wrote to it, or lost what was not yet fsynced.",
                    log.directory(),
                    end,
                    log.checkpoints().highWatermark() - 1));
        }
        return new LogEndOffset(end, warnings);
    }
}
