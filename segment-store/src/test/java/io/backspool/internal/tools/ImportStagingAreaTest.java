package io.backspool.internal.tools;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.config.StoreSettings;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ImportStagingAreaTest {
    private static final int PAST_THE_BUDGET = 17 << 20;

    @Test
    void aSpillThatFailedInAnyWayIsNeverForgotten() throws IOException {
        ImportStagingArea.Run run =
                new ImportStagingArea.Run(StoreSettings.parse(Map.of()).forTopic("orders"), -1);
        try (ImportStagingArea staging = new ImportStagingArea()) {
            // One byte is no record, so its spill fails with something other than an IOException.
            staging.reserve(run, 1).put((byte) 0);
            staging.reserve(run, PAST_THE_BUDGET);

            assertThatThrownBy(() -> staging.reserve(run, 2 * PAST_THE_BUDGET))
                    .isInstanceOf(BufferUnderflowException.class);
            assertThatThrownBy(staging::finishSpill).isInstanceOf(BufferUnderflowException.class);
        }
    }
}
