package io.backspool.spi.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.backspool.spi.RetentionPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * What a retention policy must do. The sample partition has six segments of 50 records, one for each of the last six
 * days. Its keys are {@code key-0} to {@code key-19}, and some records lack a key, a value or a timestamp. Choose
 * {@link #settings} under which some of it goes.
 *
 * <p>Which records should go is the policy's own affair: test that with a {@link MemoryPartition}.
 */
public abstract class RetentionPolicyContract extends ProviderContract<RetentionPolicy> {
    private static final long NOW = 1_700_000_000_000L;
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final int SEGMENTS = 6;

    /** For subclasses. */
    protected RetentionPolicyContract() {
        super(RetentionPolicy.class);
    }

    private static MemoryPartition sample(int segments) {
        Random random = new Random(1);
        MemoryPartition partition = new MemoryPartition();
        long offset = MemoryIndexFiles.BASE_OFFSET;
        for (int age = segments; age > 0; age--) {
            long time = NOW - age * DAY;
            List<SampleRecord> records = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                offset += 1 + random.nextInt(2);
                records.add(new SampleRecord(
                        offset,
                        random.nextInt(10) == 0 ? -1 : time - random.nextInt(1000),
                        random.nextInt(10) == 0 ? null : "key-" + random.nextInt(20),
                        random.nextInt(10) == 0 ? null : "value-" + offset));
            }
            partition.addSegment(time, records);
        }
        return partition;
    }

    private static List<SampleRecord> cleaned(RetentionPolicy policy) throws IOException {
        MemoryPartition partition = sample(SEGMENTS);
        partition.clean(policy, NOW);
        return partition.records();
    }

    @Test
    void removesSomeOfTheSample() throws IOException {
        assertTrue(
                cleaned(configured()).size() < sample(SEGMENTS).records().size(),
                "It removes nothing, so its plans go untested. Override settings() so that it does.");
    }

    @Test
    void plansMakeSenseForAnyPartitionAtAnyTime() throws IOException {
        for (int segments = 0; segments <= SEGMENTS; segments++) {
            MemoryPartition partition = sample(segments);
            RetentionPolicy policy = configured();
            for (long now : List.of(0L, NOW, NOW - DAY, NOW + 1000 * DAY, NOW + 2000 * DAY)) {
                partition.clean(policy, now);
            }
        }
    }

    @Test
    void planThatIsNotCarriedOutLeavesNoTrace() throws IOException {
        RetentionPolicy policy = configured();
        sample(SEGMENTS).planOnly(policy, NOW);
        assertEquals(cleaned(configured()), cleaned(policy), "What is left, without and with a dry run first");
    }

    @Test
    void restartsChangeNothing() throws IOException {
        MemoryPartition steady = sample(SEGMENTS);
        MemoryPartition restarted = sample(SEGMENTS);
        RetentionPolicy policy = configured();
        for (int day = 0; day < SEGMENTS; day++) {
            long now = NOW + day * DAY;
            List<SampleRecord> news =
                    List.of(new SampleRecord(2 * MemoryIndexFiles.BASE_OFFSET + day, now, "key-" + day, "new"));
            steady.addSegment(now, news).clean(policy, now);
            restarted.addSegment(now, news).clean(configured(), now);
            assertEquals(steady.records(), restarted.records(), "What is left, without and with restarts");
        }
    }
}
