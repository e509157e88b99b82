package io.backspool.examples.providers;

import io.backspool.spi.testkit.MemoryIndexFiles;
import io.backspool.spi.testkit.SampleBatch;
import io.backspool.spi.testkit.IndexFormatContract;
import java.io.IOException;
import io.backspool.spi.IndexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;

class DenseIndexFormatTest extends IndexFormatContract {
    @Override
    protected IndexFormat create() { return new DenseIndexFormat(); }

    @Test
    void findsTheVeryBatchOfAnOffset() throws IOException {
        for (List<SampleBatch> log : logs()) {
            IndexFormat.Reader reader = create().reader(MemoryIndexFiles.of(create(), log, false).snapshot(SampleBatch.end(log), false));

            assertThat(log).allMatch(batch -> reader.floorPosition(batch.lastOffset()) == batch.position());
        }
    }
}
