package io.backspool.spi;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Decides which records to remove; the store does the removing. Selected by {@code retention.policy}. The listed
 * policies run in order on every generation of a partition, and each sees what the one before left.
 */
public interface RetentionPolicy extends Provider {
    /** Looks at a partition and says what should happen to it. The store may only print the plan. */
    void plan(Partition partition, Plan plan) throws IOException;

    /** One generation of one partition. It is valid until the plan has been carried out. */
    interface Partition {
        /** The wall clock, in epoch milliseconds. */
        long nowMillis();

        /** The sealed segments, oldest first. Only these can be deleted or rewritten. */
        List<SegmentInfo> sealed();

        /** The segment that is being appended to, if there is one. */
        Optional<SegmentInfo> active();

        /** What this policy last passed to {@link Plan#remember} for this partition. */
        Optional<String> memo();

        /** Shows the visitor each record from an offset on, in order, the active segment's too, until it says false. */
        void scan(long fromOffset, RecordFilter visitor) throws IOException;
    }

    /** Collects a policy's decisions. Nothing happens until {@link RetentionPolicy#plan} has returned. */
    interface Plan {
        /** Seals the active segment. The next pass follows at once, and can reach its records. */
        void sealActive();

        /** Deletes the first {@code count} of the sealed segments. */
        void deleteOldest(int count);

        /**
         * Rewrites some of the sealed segments to hold only the records that {@code keep} accepts. It is asked once
         * about each record, in offset order. Small neighbours among these segments are merged. No segment may be
         * named twice in a plan, whether to be deleted or to be rewritten.
         */
        void rewrite(List<SegmentInfo> segments, RecordFilter keep);

        /** Stores up to 8,192 characters for the next pass, once all the rest of the plan has succeeded. */
        void remember(String memo);

        /**
         * Asks for the next pass as soon as this plan has been carried out, for work that takes several. The store
         * stops asking once a pass changes nothing.
         */
        void passAgain();
    }

    /** A test on a record. */
    @FunctionalInterface
    interface RecordFilter {
        /** Tests one record. The view is valid during this call only. */
        boolean test(RecordView record);
    }
}
