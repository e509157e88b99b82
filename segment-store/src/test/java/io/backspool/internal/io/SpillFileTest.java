package io.backspool.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpillFileTest {
    @Test
    void queuesThatShareTheFileEachKeepTheirOrder() throws IOException {
        Random random = new Random(1);
        List<SpillFile.BlockQueue> queues = List.of(new SpillFile.BlockQueue(), new SpillFile.BlockQueue());
        List<Queue<byte[]>> models = List.of(new ArrayDeque<>(), new ArrayDeque<>());
        try (SpillFile file = new SpillFile()) {
            for (int step = 0; step < 400; step++) {
                int chosen = random.nextInt(2);
                SpillFile.BlockQueue queue = queues.get(chosen);
                Queue<byte[]> model = models.get(chosen);
                assertThat(queue.isEmpty()).isEqualTo(model.isEmpty());
                if (model.isEmpty() || random.nextBoolean()) {
                    byte[] block = new byte[random.nextInt(50) == 0 ? 3 << 20 : random.nextInt(20)];
                    random.nextBytes(block);
                    int half = block.length / 2;
                    file.add(
                            queue,
                            ByteBuffer.wrap(block, 0, half),
                            ByteBuffer.wrap(block).position(half));
                    model.add(block);
                } else {
                    assertThat(Arrays.mismatch(file.take(queue), model.remove()))
                            .isNegative();
                }
            }
        }
    }
}
