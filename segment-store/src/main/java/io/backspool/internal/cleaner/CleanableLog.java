package io.backspool.internal.cleaner;

import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The log that {@link RetentionEnforcer} applies retention plans to, for real or as a dry run. */
interface CleanableLog {
    GenerationDirectory directory();

    /** The segments, oldest first. */
    List<Segment> segments() throws IOException;

    Optional<String> memo(String policy);

    /** Shows the visitor the records of a range of offsets, until it returns false. */
    void read(long fromOffset, long toOffset, CleanerRecordScan.Visitor visitor) throws IOException;

    void sealActive() throws IOException;

    /** Deletes segments, and returns those that went. */
    List<Segment> delete(List<Segment> oldest) throws IOException;

    /** Rewrites segments, which are in order, and returns how many records went. */
    long rewrite(List<Segment> segments, RetentionPolicy.RecordFilter keep) throws IOException;

    void remember(String policy, String memo) throws IOException;

    /** Whether a further pass would see what the last one did. */
    boolean showsItsChanges();
}
