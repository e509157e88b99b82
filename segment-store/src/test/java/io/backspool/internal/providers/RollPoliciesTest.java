package io.backspool.internal.providers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.config.StoreSettings;
import io.backspool.model.BadInputException;
import io.backspool.spi.BatchInfo;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.SegmentInfo;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RollPoliciesTest {
    private static final long START = 1_700_000_000_000L;
    private static final BatchInfo IDLE = batchOf(0);

    /** Serves as a segment and as a batch. Its records are from 1970, which must not matter. */
    private record Run(int partition, long baseOffset, long sizeBytes) implements SegmentInfo, BatchInfo {
        @Override
        public String topic() {
            return "orders";
        }

        @Override
        public long firstAppendMillis() {
            return START;
        }

        @Override
        public long lastAppendMillis() {
            return START + 500;
        }

        @Override
        public long position() {
            return 0;
        }

        @Override
        public long lastOffset() {
            return baseOffset;
        }

        @Override
        public long recordCount() {
            return Long.signum(sizeBytes);
        }

        @Override
        public long minTimestamp() {
            return 0;
        }

        @Override
        public long maxTimestamp() {
            return 0;
        }
    }

    @Test
    void sizeRollsBeforeTheBatchThatWouldNotFit() {
        RollPolicy size = configured(new SizeRollPolicy(), Map.of("segment.bytes", "2000"));

        assertThat(size.shouldRoll(segmentOf(1500), batchOf(500), START)).isFalse();
        assertThat(size.shouldRoll(segmentOf(1500), batchOf(501), START)).isTrue();
    }

    @Test
    void defaultsAreAGibibyteAndAWeek() {
        RollPolicy size = configured(new SizeRollPolicy(), Map.of());
        RollPolicy age = configured(new AgeRollPolicy(), Map.of());

        assertThat(size.shouldRoll(segmentOf(1 << 30), IDLE, START)).isFalse();
        assertThat(size.shouldRoll(segmentOf(1 << 30), batchOf(1), START)).isTrue();
        assertThat(age.shouldRoll(segmentOf(1), IDLE, START + 604_799_999)).isFalse();
        assertThat(age.shouldRoll(segmentOf(1), IDLE, START + 604_800_000)).isTrue();
    }

    @Test
    void ageCountsFromTheFirstAppendEvenWhenIdle() {
        assertThat(ageAtRoll(segmentOf(1), 0)).isEqualTo(1000);
    }

    @Test
    void clockSetBackDoesNotRoll() {
        RollPolicy age = configured(new AgeRollPolicy(), Map.of("segment.ms", "1000"));

        assertThat(age.shouldRoll(segmentOf(1), IDLE, START - 5000)).isFalse();
    }

    @Test
    void longestAgeNeverRolls() {
        RollPolicy age = configured(new AgeRollPolicy(), Map.of("segment.ms", Long.toString(Long.MAX_VALUE)));

        assertThat(age.shouldRoll(segmentOf(1), IDLE, 2 * START)).isFalse();
    }

    @Test
    void jitterSpreadsPartitionsAndSegmentsWithinItsBound() {
        List<Long> byPartition = IntStream.range(0, 50)
                .mapToObj(i -> ageAtRoll(new Run(i, 0, 1), 400))
                .toList();
        List<Long> bySegment = IntStream.range(0, 50)
                .mapToObj(i -> ageAtRoll(new Run(0, 1000L * i, 1), 400))
                .toList();

        for (List<Long> ages : List.of(byPartition, bySegment)) {
            assertThat(ages).allMatch(age -> age > 600 && age <= 1000);
            assertThat(Set.copyOf(ages)).hasSizeGreaterThan(40);
        }
    }

    @Test
    void restartDoesNotMoveTheDeadline() {
        assertThat(ageAtRoll(new Run(3, 52_000, 1), 900)).isEqualTo(ageAtRoll(new Run(3, 52_000, 700), 900));
    }

    @Test
    void jitterAboveTheAgeNeverRollsANewSegmentAtOnce() {
        for (int partition = 0; partition < 20; partition++) {
            assertThat(ageAtRoll(new Run(partition, 0, 1), 1_000_000)).isBetween(1L, 1000L);
        }
    }

    @ParameterizedTest
    @CsvSource({"segment.bytes, 1023", "segment.bytes, 2147483648", "segment.ms, 0", "segment.jitter.ms, -1"})
    void settingOutOfRangeIsRefusedByName(String name, String value) {
        assertThatThrownBy(() -> StoreSettings.parse(Map.of(name, value)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(name);
    }

    /** Asks a fresh policy with an age of one second. */
    private static long ageAtRoll(SegmentInfo segment, long jitter) {
        RollPolicy age = configured(
                new AgeRollPolicy(), Map.of("segment.ms", "1000", "segment.jitter.ms", Long.toString(jitter)));
        return LongStream.rangeClosed(0, 2000)
                .filter(millis -> age.shouldRoll(segment, IDLE, START + millis))
                .findFirst()
                .orElseThrow();
    }

    private static RollPolicy configured(RollPolicy policy, Map<String, String> settings) {
        policy.configure(StoreSettings.parse(settings).forTopic("orders").values());
        return policy;
    }

    private static SegmentInfo segmentOf(long bytes) {
        return new Run(0, 0, bytes);
    }

    private static BatchInfo batchOf(long bytes) {
        return new Run(0, 0, bytes);
    }
}
