package io.backspool.gateway.internal.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.gateway.internal.fetch.RecordMemory.Buffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecordMemoryTest {
    private static final int MIB = 1 << 20;

    private final RecordMemory memory = new RecordMemory(160 * MIB);

    @Test
    void responsesShrinkAsMemoryFillsAndGrowBack() {
        Buffer first = memory.take(4 * MIB);
        assertThat(first.size()).isEqualTo(4 * MIB);
        assertThat(first.isWanted()).isFalse();

        List<Buffer> crowd =
                Stream.generate(() -> memory.take(4 * MIB)).limit(1000).toList();
        assertThat(crowd.get(999).size()).isEqualTo(32 << 10);
        assertThat(crowd.stream()
                        .mapToLong(Buffer::size)
                        .filter(size -> size > 32 << 10)
                        .sum())
                .isLessThanOrEqualTo(156 * MIB);
        assertThat(first.isWanted()).isTrue();

        crowd.forEach(Buffer::release);
        assertThat(memory.take(4 * MIB).size()).isEqualTo(4 * MIB);
    }

    @Test
    void ordinaryResponsesPassALargeBatchThatWaitsAndNeverDelayIt() {
        Buffer held = memory.await(90 * MIB).join();
        CompletableFuture<Buffer> large = memory.await(120 * MIB);
        assertThat(memory.take(4 * MIB).size()).isEqualTo(2 * MIB);

        List<CompletableFuture<Buffer>> ordinary =
                Stream.generate(() -> memory.await(MIB)).limit(50).toList();
        assertThat(ordinary).filteredOn(CompletableFuture::isDone).hasSize(160 - 120 - 2);

        held.release();
        assertThat(large).isDone();
        large.join().release();
        assertThat(ordinary).allMatch(CompletableFuture::isDone);
    }

    @Test
    void largeBatchesWaitInTurnAndSmallResponsesCannotStarveThem() {
        Buffer held = memory.await(128 * MIB).join();
        CompletableFuture<Buffer> leaving = memory.await(160 * MIB);
        CompletableFuture<Buffer> second = memory.await(MIB);
        CompletableFuture<Buffer> third = memory.await(159 * MIB);
        assertThat(second).isNotDone();
        assertThat(held.isWanted()).isTrue();

        leaving.cancel(false);
        assertThat(second).isDone();
        assertThat(third).isNotDone();
        assertThat(memory.take(MIB).size()).isEqualTo(32 << 10);

        held.release();
        assertThat(third).isDone();
    }
}
