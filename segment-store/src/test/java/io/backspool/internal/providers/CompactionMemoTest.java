package io.backspool.internal.providers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionMemoTest {
    @Test
    void manyPassesFitIntoAMemoAndNoTombstoneIsDatedEarly() {
        long base = Long.MAX_VALUE - 10_000;
        int passes = 2000;
        CompactionMemo memo = CompactionMemo.NONE;
        for (long at = base; at < base + passes; at++) {
            memo = CompactionMemo.parse(memo.advanced(at + 1, at + 1, Optional.of(new TombstoneRange(at, at, at)))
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
        assertThat(CompactionMemo.parse(text)).isEqualTo(CompactionMemo.NONE);
    }
}
