package io.backspool.internal.broker;

import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.Reading;
import io.backspool.model.Damage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Where a broker's log ends. The high watermark on disk is stale, so only the log is asked.
 *
 * @param offset the offset after the last batch, sound or damaged
 * @param warnings what is amiss at the end
 */
record LogEnd(long offset, List<String> warnings) {
    /** Reads the last log from its last index entry on. */
    static LogEnd of(Reading reading, BrokerLog log) throws IOException {
        List<String> warnings = new ArrayList<>();
        Bounds last = Bounds.offsets(Long.MAX_VALUE - 1, Long.MAX_VALUE);
        BatchScan scan = new BatchScan(reading, log, last, new BatchScan.Losses() {
            @Override
            public void damage(Damage damage, boolean mayHideMarker) {
                // The cursor that reaches it reports it.
            }

            @Override
            public void tornWrite(Path file, long position) {
                warnings.add(String.format(
                        Locale.ROOT,
                        "%s ends in a batch that the broker had not finished writing, at byte %,d. It is left out.",
                        file,
                        position));
            }

            @Override
            public void gap(long firstOffset, long lastOffset) {
                warnings.add(String.format(
                        Locale.ROOT,
                        "%s lacks offsets %,d to %,d at its end, which the broker had fsynced. The copy may be"
                                + " incomplete.",
                        log.directory(),
                        firstOffset,
                        lastOffset));
            }
        });
        while (scan.next()) {
            // Only the place where it stops matters.
        }
        return new LogEnd(Math.max(log.startOffset(), scan.nextOffset()), warnings);
    }
}
