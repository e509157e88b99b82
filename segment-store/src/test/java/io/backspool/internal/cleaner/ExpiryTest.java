package io.backspool.internal.cleaner;

import static io.backspool.internal.cleaner.ClockedPartition.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.segment.Segment;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The {@code time} and {@code size} policies, on a real store. */
class ExpiryTest {
    @TempDir
    Path store;

    @Test
    void nothingExpiresByDefault() throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store)) {
            orders.appendDated(0);
            orders.pass(1_000_000 * HOUR);
            orders.check();
            assertThat(orders.offsets()).containsExactly(0L);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {4_070_908_800_000L, ArchivedRecord.NO_TIMESTAMP})
    void recordDated2099OrNotAtAllExpiresAnHourAfterItWasWritten(long timestamp) throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store, "retention.ms=" + HOUR)) {
            orders.appendDated(timestamp);
            orders.seal();
            orders.pass(HOUR / 2);
            orders.appendDated(orders.now());
            orders.restart();

            orders.pass(HOUR / 2 - 1);
            orders.check();
            assertThat(orders.offsets()).containsExactly(0L, 1L);
            orders.pass(1);
            orders.check();
            assertThat(orders.offsets()).containsExactly(1L);
            orders.pass(HOUR / 2);
            orders.check();
            assertThat(orders.offsets()).isEmpty();
        }
    }

    @Test
    void oldRecordsGoAtOnceButNeverFromBehindAYoungSegment() throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store, "retention.ms=" + HOUR)) {
            for (long age : new long[] {2 * HOUR, 0, 2 * HOUR}) {
                orders.seal();
                orders.appendDated(orders.now() - age);
            }
            orders.check();
            assertThat(orders.offsets()).containsExactly(1L, 2L);
            assertThat(orders.segments()).map(Segment::sealed).containsExactly(true, false);
        }
    }

    @Test
    void quietPartitionRollsExpiresAndStillKnowsWhereItStands() throws IOException {
        try (ClockedPartition orders = new ClockedPartition(store, "segment.ms=" + HOUR, "retention.ms=" + 2 * HOUR)) {
            orders.put("a", "1");
            orders.put("b", "2");
            orders.writer().flush();
            orders.pass(HOUR);
            orders.check();
            assertThat(orders.segments()).map(Segment::sealed).containsExactly(true);

            orders.pass(HOUR);
            orders.check();
            assertThat(store.resolve("orders-0").toFile().list())
                    .containsExactlyInAnyOrder("manifest", "lock", "revision.2");
            orders.restart();
            orders.put("c", "3");
            assertThat(orders.offsets()).containsExactly(2L);
        }
    }

    @Test
    void sizeDeletesOnlyWhileTheLimitRemains(@TempDir Path other) throws IOException {
        long each;
        try (ClockedPartition sample = new ClockedPartition(other)) {
            sample.appendDated(0);
            each = sample.segments().get(0).logBytes();
        }
        assertThat(leftOfFiveSegments(5 * each)).containsExactly(0L, 1L, 2L, 3L, 4L);
        assertThat(leftOfFiveSegments(2 * each + 1)).containsExactly(2L, 3L, 4L);
        assertThat(leftOfFiveSegments(2 * each)).containsExactly(3L, 4L);
        assertThat(leftOfFiveSegments(0)).containsExactly(4L);
    }

    private List<Long> leftOfFiveSegments(long limit) throws IOException {
        try (ClockedPartition orders =
                new ClockedPartition(store.resolve("limit" + limit), "retention.bytes=" + limit)) {
            for (int i = 0; i < 5; i++) {
                orders.seal();
                orders.appendDated(i);
            }
            orders.check();
            return orders.offsets();
        }
    }
}
