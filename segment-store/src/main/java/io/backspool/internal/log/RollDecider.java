package io.backspool.internal.log;

import io.backspool.internal.config.ProviderException;
import io.backspool.spi.BatchInfo;
import io.backspool.spi.RollPolicy;
import io.backspool.spi.SegmentInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks a partition's roll policies. One that fails counts as saying no, and {@link #failure} says why. */
final class RollDecider {
    private final List<RollPolicy> policies;
    private @Nullable ProviderException failure;

    RollDecider(List<RollPolicy> policies) {
        this.policies = policies;
    }

    boolean isDue(SegmentInfo active, BatchInfo next, long nowMillis) {
        for (int i = 0; i < policies.size(); i++) {
            try {
                if (policies.get(i).shouldRoll(active, next, nowMillis)) {
                    return true;
                }
            } catch (Throwable e) {
                failure = new ProviderException("roll.policy", policies.get(i).name(), e);
            }
        }
        return false;
    }

    @Nullable
    ProviderException failure() {
        return failure;
    }
}
