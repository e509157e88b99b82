package io.backspool.internal.providers;

import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.Settings;

/** The {@code compact} policy with so little memory that a few keys take several passes. */
public final class TinyCompaction {
    private TinyCompaction() {}

    public static RetentionPolicy of(int keyBudgetBytes, Settings settings) {
        RetentionPolicy policy = new CompactRetentionPolicy(keyBudgetBytes);
        policy.configure(settings);
        return policy;
    }
}
