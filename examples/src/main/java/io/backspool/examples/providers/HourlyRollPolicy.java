package io.backspool.examples.providers;

import io.backspool.spi.BatchInfo;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Settings;
import java.time.Duration;
import java.util.Set;

/**
 * The {@code hourly} policy: rolls on the hour of UTC, so that a job can pick up each hour's sealed files. {@code
 * hourly.period.ms} chooses another period, such as a day.
 */
public final class HourlyRollPolicy implements RollPolicy {
    private static final String PERIOD_MS = "hourly.period.ms";
    private static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();

    private long periodMillis = HOUR_MILLIS;

    @Override
    public String name() {
        return "hourly";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(PERIOD_MS);
    }

    @Override
    public void configure(Settings settings) {
        periodMillis = settings.getLong(PERIOD_MS, HOUR_MILLIS, 1000, Long.MAX_VALUE);
    }

    @Override
    public boolean shouldRoll(SegmentInfo active, BatchInfo next, long nowMillis) {
        return nowMillis / periodMillis > active.firstAppendMillis() / periodMillis;
    }
}
