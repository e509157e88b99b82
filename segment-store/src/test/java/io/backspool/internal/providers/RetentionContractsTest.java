package io.backspool.internal.providers;

import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.testkit.RetentionPolicyContract;
import java.util.Map;
import org.junit.jupiter.api.Nested;

class RetentionContractsTest {
    @Nested
    class Time extends RetentionPolicyContract {
        @Override
        protected RetentionPolicy create() {
            return new TimeRetentionPolicy();
        }

        @Override
        protected Map<String, String> settings() {
            return Map.of("retention.ms", "259200000");
        }
    }

    @Nested
    class Size extends RetentionPolicyContract {
        @Override
        protected RetentionPolicy create() {
            return new SizeRetentionPolicy();
        }

        @Override
        protected Map<String, String> settings() {
            return Map.of("retention.bytes", "120000");
        }
    }

    @Nested
    class Compact extends RetentionPolicyContract {
        @Override
        protected RetentionPolicy create() {
            return new CompactRetentionPolicy();
        }
    }
}
