package io.backspool.spi.testkit;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.RetentionPolicy.RecordFilter;
import io.backspool.spi.SegmentInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A partition in memory that carries out a retention policy's plans, and fails the test at one that makes no sense. */
public final class MemoryPartition {
    /** What each record adds to the size of its segment. */
    public static final int RECORD_BYTES = 1000;

    private static final int MAX_PASSES = 1000;
    private static final int MAX_MEMO_CHARS = 8192;

    private final List<Log> logs = new ArrayList<>();
    private boolean lastIsActive;
    private @Nullable String memo;

    private record Log(SampleSegment info, List<SampleRecord> records) {
        static Log of(List<SampleRecord> records, long appendMillis) {
            List<SampleBatch> batches = new ArrayList<>();
            for (SampleRecord record : records) {
                batches.add(new SampleBatch(
                        SampleBatch.end(batches), RECORD_BYTES, record.offset(), List.of(record.timestamp())));
            }
            return new Log(new SampleSegment(batches, appendMillis, appendMillis), List.copyOf(records));
        }
    }

    /** An empty partition. */
    public MemoryPartition() {}

    /** Seals the active segment, and starts one with these records, whose offsets go on ascending. */
    public MemoryPartition addSegment(long appendMillis, List<SampleRecord> records) {
        logs.add(Log.of(records, appendMillis));
        lastIsActive = true;
        return this;
    }

    /** The records that are left. */
    public List<SampleRecord> records() {
        return logs.stream().flatMap(log -> log.records().stream()).toList();
    }

    /** Carries out the policy's plan, and the further passes that it asks for. */
    public void clean(RetentionPolicy policy, long nowMillis) throws IOException {
        for (int i = 0; i < MAX_PASSES; i++) {
            Pass pass = new Pass(nowMillis);
            policy.plan(pass, pass);
            if (!pass.carryOut()) {
                return;
            }
        }
        fail("The policy still asks for another pass after " + MAX_PASSES + " of them.");
    }

    /** Asks for a plan and drops it, as a dry run or a crash does. */
    void planOnly(RetentionPolicy policy, long nowMillis) throws IOException {
        Pass pass = new Pass(nowMillis);
        policy.plan(pass, pass);
    }

    private final class Pass implements RetentionPolicy.Partition, RetentionPolicy.Plan {
        private final long nowMillis;
        private final List<SegmentInfo> sealed = logs.subList(0, logs.size() - (lastIsActive ? 1 : 0)).stream()
                .<SegmentInfo>map(Log::info)
                .toList();
        private final Map<SegmentInfo, RecordFilter> rewrites = new HashMap<>();
        private int deleted;
        private boolean seals;
        private boolean again;
        private @Nullable String nextMemo = memo;

        Pass(long nowMillis) {
            this.nowMillis = nowMillis;
        }

        @Override
        public long nowMillis() {
            return nowMillis;
        }

        @Override
        public List<SegmentInfo> sealed() {
            return sealed;
        }

        @Override
        public Optional<SegmentInfo> active() {
            return lastIsActive ? Optional.of(logs.get(logs.size() - 1).info()) : Optional.empty();
        }

        @Override
        public Optional<String> memo() {
            return Optional.ofNullable(memo);
        }

        @Override
        public void scan(long fromOffset, RecordFilter visitor) {
            for (SampleRecord record : records()) {
                if (record.offset() >= fromOffset && !LentRecord.test(visitor, record)) {
                    return;
                }
            }
        }

        @Override
        public void sealActive() {
            seals = lastIsActive;
        }

        @Override
        public void deleteOldest(int count) {
            assertTrue(
                    count >= 0 && count <= sealed.size(),
                    "The plan deletes " + count + " of " + sealed.size() + " sealed segments");
            assertTrue(count == 0 || deleted == 0, "The plan deletes the oldest segment twice");
            deleted += count;
        }

        @Override
        public void rewrite(List<SegmentInfo> segments, RecordFilter keep) {
            for (SegmentInfo segment : segments) {
                assertTrue(sealed.contains(segment), "The plan rewrites " + segment + ", which is not one of sealed()");
                assertTrue(rewrites.put(segment, keep) == null, "The plan rewrites " + segment + " twice");
            }
        }

        @Override
        public void remember(String text) {
            assertTrue(text.length() <= MAX_MEMO_CHARS, "The memo has " + text.length() + " characters");
            nextMemo = text;
        }

        @Override
        public void passAgain() {
            again = true;
        }

        /** Tells whether another pass follows. */
        boolean carryOut() {
            for (SegmentInfo segment : sealed.subList(0, deleted)) {
                assertTrue(!rewrites.containsKey(segment), "The plan both deletes and rewrites " + segment);
            }
            List<SampleRecord> before = records();
            List<Log> left = new ArrayList<>();
            for (Log log : logs.subList(deleted, logs.size())) {
                RecordFilter keep = rewrites.getOrDefault(log.info(), record -> true);
                List<SampleRecord> kept = log.records().stream()
                        .filter(record -> LentRecord.test(keep, record))
                        .toList();
                if (!kept.isEmpty()) {
                    left.add(Log.of(kept, log.info().lastAppendMillis()));
                }
            }
            logs.clear();
            logs.addAll(left);
            boolean changed = !before.equals(records()) || !Objects.equals(memo, nextMemo);
            memo = nextMemo;
            lastIsActive &= !seals;
            return seals || (again && changed);
        }
    }
}
