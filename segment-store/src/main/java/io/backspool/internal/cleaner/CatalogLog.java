package io.backspool.internal.cleaner;

import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.BadInputException;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link CleanableLog} of a generation in a bucket. Its caller commits the state that is left. */
final class CatalogLog extends CleanableLog {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogLog.class);

    private final LogSnapshot log;
    private final SegmentCache cache;

    CatalogLog(LogSnapshot log, SegmentCache cache) {
        super(log.location(), log.state());
        this.log = log;
        this.cache = cache;
    }

    /** The error for a policy that would rewrite the records of a topic that has a bucket. */
    static BadInputException refusal(LogLocation log, String url) {
        return new BadInputException(log + " is uploaded to " + url + ", where records are never rewritten. Its"
                + " retention policies may only delete whole segments.");
    }

    @Override
    Optional<String> bucket() {
        return Optional.of(location.store().toString());
    }

    @Override
    long deletableBelow() {
        return Long.MAX_VALUE;
    }

    @Override
    void read(long fromOffset, long toOffset, CleanerRecordScan.Visitor visitor) throws IOException {
        ReadBounds bounds = ReadBounds.offsets(Math.max(fromOffset, state().firstOffset()), toOffset);
        try (ReadContext context = new ReadContext(cache, LOG::warn, false);
                RecordCursor records = log.cursor(context, bounds)) {
            boolean more = true;
            while (more && records.next()) {
                more = visitor.visit(records.record());
            }
        }
    }

    @Override
    long rewrite(List<Segment> segments, RetentionPolicy.RecordFilter keep) {
        throw refusal(location, location.store().toString());
    }
}
