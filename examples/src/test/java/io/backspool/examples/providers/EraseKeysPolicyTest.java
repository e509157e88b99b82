package io.backspool.examples.providers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.testkit.MemoryPartition;
import io.backspool.spi.testkit.RetentionPolicyContract;
import io.backspool.spi.testkit.SampleRecord;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EraseKeysPolicyTest extends RetentionPolicyContract {
    private final MemoryPartition partition = new MemoryPartition()
            .addSegment(0, List.of(keyed(0, "key-1"), keyed(1, "key-10"), keyed(2, null)))
            .addSegment(0, List.of(keyed(3, "key-2"), keyed(4, "key-3"), keyed(5, "key-1")));

    @Override
    protected RetentionPolicy create() {
        return new EraseKeysPolicy();
    }

    @Override
    protected Map<String, String> settings() {
        return Map.of("erase.keys", "key-1, key-3");
    }

    private static SampleRecord keyed(long offset, String key) {
        return new SampleRecord(offset, 0, key, "value");
    }

    @Test
    void erasesJustTheListedKeysEvenFromTheActiveSegment() throws IOException {
        partition.clean(configured(), 0);

        assertThat(partition.records()).map(SampleRecord::offset).containsExactly(1L, 2L, 3L);
    }

    @Test
    void keyThatIsAddedLaterIsErasedFromOldSegments() throws IOException {
        partition.clean(configured(), 0);
        partition.clean(configured(Map.of("erase.keys", "key-1,key-3,key-10")), 0);

        assertThat(partition.records()).map(SampleRecord::offset).containsExactly(2L, 3L);
    }

    @Test
    void emptyListIsRefused() {
        assertThatThrownBy(() -> configured(Map.of("erase.keys", " , "))).hasMessageContaining("erase.keys must list");
    }
}
