package io.backspool.internal.providers;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.providers.CompactionCheckpoint.TombstoneRange;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionCheckpointTest {
    @Test
    void manyPassesFitIntoAMemoAndNoTombstoneIsDatedEarly() {
        long base = Long.MAX_VALUE - 10_000;
        int passes = 2000;
        CompactionCheckpoint memo = CompactionCheckpoint.NONE;
        for (long at = base; at < base + passes; at++) {
            memo = CompactionCheckpoint.parse(memo.advanced(at + 1, at + 1, Optional.of(new TombstoneRange(at, at, at)))
                    .text());
            assertThat(memo.text()).hasSizeLessThanOrEqualTo(8192);
        }
        long next = base;
        for (TombstoneRange range : memo.tombstones()) {
            assertThat(range.firstOffset()).isEqualTo(next);
            assertThat(range.compactedMillis()).isBetween(range.lastOffset(), range.firstOffset() + passes / 20);
            next = range.lastOffset() + 1;
        }
        assertThat(next).isEqualTo(base + passes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "7", "7 7 1", "seven 7"})
    void memoThatMakesNoSenseStartsAgain(String text) {
        assertThat(CompactionCheckpoint.parse(text)).isEqualTo(CompactionCheckpoint.NONE);
    }
}
