package io.backspool.examples.providers;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.spi.IndexFormat;
import io.backspool.spi.testkit.IndexFormatContract;
import io.backspool.spi.testkit.MemoryIndexFiles;
import io.backspool.spi.testkit.SampleBatch;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class DenseIndexFormatTest extends IndexFormatContract {
    @Override
    protected IndexFormat create() {
        return new DenseIndexFormat();
    }

    @Test
    void findsTheVeryBatchOfAnOffset() throws IOException {
        for (List<SampleBatch> log : logs()) {
            IndexFormat.Reader reader =
                    create().reader(MemoryIndexFiles.of(create(), log, false).snapshot(SampleBatch.end(log), false));

            assertThat(log).allMatch(batch -> reader.floorPosition(batch.lastOffset()) == batch.position());
        }
    }
}
