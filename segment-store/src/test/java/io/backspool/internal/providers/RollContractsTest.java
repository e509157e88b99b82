package io.backspool.internal.providers;

import io.backspool.spi.RollPolicy;
import io.backspool.spi.testkit.RollPolicyContract;
import java.util.Map;
import org.junit.jupiter.api.Nested;

class RollContractsTest {
    @Nested
    class Size extends RollPolicyContract {
        @Override
        protected RollPolicy create() {
            return new SizeRollPolicy();
        }

        @Override
        protected Map<String, String> settings() {
            return Map.of("segment.bytes", "1000000");
        }
    }

    @Nested
    class Age extends RollPolicyContract {
        @Override
        protected RollPolicy create() {
            return new AgeRollPolicy();
        }

        @Override
        protected Map<String, String> settings() {
            return Map.of("segment.ms", "3600000", "segment.jitter.ms", "600000");
        }
    }
}
