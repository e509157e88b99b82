package io.backspool.spi.testkit;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.SegmentInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/**
 * What a roll policy must do. The sample stream has a batch of 16 KiB and an idle tick every minute, for a day. Choose
 * {@link #settings} under which it rolls.
 */
public abstract class RollPolicyContract extends ProviderContract<RollPolicy> {
    private static final long START = 1_700_000_000_000L;
    private static final long MINUTE = 60_000;
    private static final int BATCHES = 24 * 60;
    private static final int BATCH_BYTES = 16 << 10;

    /** For subclasses. */
    protected RollPolicyContract() {
        super(RollPolicy.class);
    }

    /** The offsets before which the sample stream rolls. Each question goes to the policy that is supplied for it. */
    private static List<Long> rolls(Supplier<RollPolicy> policy) {
        List<Long> rolls = new ArrayList<>();
        List<SampleBatch> log = new ArrayList<>();
        long firstAppend = START;
        for (long offset = 0; offset < BATCHES; offset++) {
            long now = START + offset * MINUTE;
            if (!log.isEmpty()) {
                SegmentInfo active = new SampleSegment(log, firstAppend, now - MINUTE);
                BatchInfo idle = new SampleBatch(active.sizeBytes(), 0, offset, List.of());
                BatchInfo next = new SampleBatch(active.sizeBytes(), BATCH_BYTES, offset, List.of(now));
                if (policy.get().shouldRoll(active, idle, now - MINUTE / 2)
                        || policy.get().shouldRoll(active, next, now)) {
                    rolls.add(offset);
                    log.clear();
                    firstAppend = now;
                }
            }
            log.add(new SampleBatch(SampleBatch.end(log), BATCH_BYTES, offset, List.of(now)));
        }
        return rolls;
    }

    @Test
    void rollsSometimesButNotAtEveryBatch() {
        RollPolicy policy = configured();
        int rolls = rolls(() -> policy).size();
        assertTrue(rolls > 0, "It never rolls in a day of 16 KiB a minute. Override settings() so that it does.");
        assertTrue(rolls < BATCHES - 1, "It rolls at every batch");
    }

    @Test
    void restartsDoNotMoveARoll() {
        RollPolicy policy = configured();
        assertEquals(
                rolls(() -> policy),
                rolls(this::configured),
                "The offsets at which it rolls, without and with restarts");
    }

    @Test
    void answersForAnyTimestampsAndAClockThatStepsBack() {
        RollPolicy policy = configured();
        List<Long> timestamps = List.of(-1L, 0L, START, Long.MAX_VALUE);
        for (long stored : timestamps) {
            SegmentInfo active =
                    new SampleSegment(List.of(new SampleBatch(0, 70, 1L << 40, List.of(stored))), START, START);
            for (long arriving : timestamps) {
                BatchInfo next = new SampleBatch(70, 128 << 20, active.lastOffset() + 1, List.of(arriving));
                for (long now : List.of(0L, START - 1, START, 2 * START)) {
                    assertDoesNotThrow(
                            () -> policy.shouldRoll(active, next, now),
                            "At " + now + ", after the timestamp " + stored + ", for " + next);
                }
            }
        }
    }
}
