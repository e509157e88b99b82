package io.backspool.internal.cleaner;

import static io.backspool.internal.cleaner.ClockedPartition.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.segment.Segment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a real store starts a new segment. */
class RollingTest {
    private static final long MINUTE = HOUR / 60;

    @TempDir
    Path store;

    @Test
    void lateRecordsStillMakeOneSegmentAnHour() throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store, "segment.ms=" + HOUR)) {
            for (int minute = 0; minute < 180; minute++) {
                orders.appendDated(orders.now() - (minute % 2 == 0 ? 24 * HOUR : 0));
                orders.pass(MINUTE);
            }
            assertThat(orders.segments()).map(Segment::baseOffset).containsExactly(0L, 60L, 120L);
        }
    }

    @Test
    void jitterRollsEarlyWithinItsBoundAndARestartDoesNotMoveIt() throws IOException {
        List<Long> minutes = minutesPerSegment("steady", false);
        assertThat(minutes)
                .hasSizeGreaterThan(4)
                .allSatisfy(length -> assertThat(length).isBetween(30L, 60L));
        assertThat(Set.copyOf(minutes)).hasSizeGreaterThan(2);
        assertThat(minutesPerSegment("restarted", true)).isEqualTo(minutes);
    }

    private List<Long> minutesPerSegment(String name, boolean restarts) throws IOException {
        try (ClockedPartition orders =
                new ClockedPartition(store.resolve(name), "segment.ms=" + HOUR, "segment.jitter.ms=" + HOUR / 2)) {
            for (int minute = 0; minute < 360; minute++) {
                orders.appendDated(orders.now());
                if (restarts && minute % 25 == 0) {
                    orders.restart();
                }
                orders.pass(MINUTE);
            }
            return orders.segments().stream()
                    .filter(Segment::sealed)
                    .map(segment -> segment.span().recordCount())
                    .toList();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "zoned"})
    void fullIndexRollsAndNoIndexPassesItsLimit(String format) throws IOException {
        try (ClockedPartition orders = new ClockedPartition(
                store, "index.format=" + format, "segment.index.bytes=120", "index.interval.bytes=1")) {
            for (int i = 0; i < 100; i++) {
                orders.appendDated(i);
            }
            orders.seal();
            assertThat(orders.segments()).hasSizeBetween(5, 50);
            assertThat(store.resolve("orders-0").toFile().listFiles((dir, name) -> name.endsWith("index")))
                    .isNotEmpty()
                    .allSatisfy(index -> assertThat(index.length()).isLessThanOrEqualTo(120));
            assertThat(orders.records()).isEqualTo(orders.appended());
        }
    }

    @Test
    void segmentRollsBeforeARelativeOffsetOverflowsAndCompactionDoesNotMergeAcrossIt() throws IOException {
        long max = Integer.MAX_VALUE;
        try (ClockedPartition orders = new ClockedPartition(store, "retention.policy=compact")) {
            for (long offset : new long[] {0, 1, max, max + 1, 10 * max}) {
                orders.append(offset, 0, offset < 2 ? "twice" : "key" + offset, "value");
            }
            assertThat(orders.segments()).map(Segment::lastOffset).containsExactly(max, max + 1, 10 * max);
            assertThat(orders.records()).isEqualTo(orders.appended());

            orders.seal();
            orders.check();
            assertThat(orders.offsets()).containsExactly(1L, max, max + 1, 10 * max);
            assertThat(orders.segments()).allMatch(segment -> segment.lastOffset() - segment.baseOffset() <= max);
        }
    }
}
