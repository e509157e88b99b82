package io.backspool.examples.providers;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.testkit.RollPolicyContract;
import io.backspool.spi.testkit.SampleBatch;
import io.backspool.spi.testkit.SampleSegment;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HourlyRollPolicyTest extends RollPolicyContract {
    @Override
    protected RollPolicy create() {
        return new HourlyRollPolicy();
    }

    @Test
    void rollsOnTheHourHoweverYoungTheSegmentIs() {
        long ten = Instant.parse("2026-12-25T10:00:00Z").toEpochMilli();
        SegmentInfo active = new SampleSegment(List.of(new SampleBatch(0, 100, 0, List.of(0L))), ten - 5, ten - 5);
        BatchInfo idle = new SampleBatch(100, 0, 1, List.of());

        assertThat(configured().shouldRoll(active, idle, ten - 1)).isFalse();
        assertThat(configured().shouldRoll(active, idle, ten)).isTrue();
    }
}
