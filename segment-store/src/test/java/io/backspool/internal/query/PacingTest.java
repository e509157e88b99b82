package io.backspool.internal.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.ArchiveWriter;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.ReadContext;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PacingTest {
    @TempDir
    Path store;

    /** A clock on which every wait overshoots by 3 ms. */
    private static final class Oversleeping extends ReplayWaiter {
        private long now;

        @Override
        long nanoTime() {
            return now;
        }

        @Override
        boolean until(long deadline) {
            now = deadline > now ? deadline + 3_000_000 : now;
            return true;
        }
    }

    private List<Long> moments(double speed, LongStream timestamps, List<String> warnings) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (long timestamp : timestamps.toArray()) {
                writer.append(
                        ArchivedRecord.builder("orders", 0).timestamp(timestamp).build());
            }
        }
        Oversleeping clock = new Oversleeping();
        List<Long> moments = new ArrayList<>();
        try (ReplayPlanner stores = ReplayPlanner.open(Disk.local(), List.of(store), warnings::add);
                ReadContext reading = stores.newContext(QuerySpec.DEFAULT);
                RecordCursor records = stores.cursor(QuerySpec.DEFAULT, reading)) {
            Pacer pacer = new Pacer(speed);
            while (records.next() && clock.untilDue(records.record(), pacer, reading)) {
                moments.add(clock.now / 1_000_000);
            }
        }
        return moments;
    }

    @Test
    void delaysDoNotAddUp() throws IOException {
        assertThat(moments(10, LongStream.rangeClosed(0, 1000).map(i -> 5000 + 100 * i), new ArrayList<>()))
                .startsWith(0L, 13L, 23L)
                .endsWith(10_003L);
    }

    @Test
    void lateAndUntimedRecordsComeAtOnceAndALongWaitIsAnnounced() throws IOException {
        List<String> warnings = new ArrayList<>();

        assertThat(moments(1, LongStream.of(-1, 1000, 2000, 1500, -1, 3_601_000), warnings))
                .containsExactly(0L, 0L, 1003L, 1003L, 1003L, 3_600_003L);
        assertThat(warnings).singleElement().asString().contains("offset 5", "3,598 s");
    }

    @Test
    void pacerRefusesABadSpeedAndDoesNotOverflow() {
        for (double speed : new double[] {0, -1, Double.NaN, Double.POSITIVE_INFINITY}) {
            assertThatThrownBy(() -> new Pacer(speed)).isInstanceOf(BadInputException.class);
        }
        Pacer slow = new Pacer(Double.MIN_VALUE);
        assertThat(slow.nanosUntilDue(0, Long.MAX_VALUE)).isZero();
        assertThat(slow.nanosUntilDue(Long.MAX_VALUE, Long.MIN_VALUE)).isPositive();
    }
}
