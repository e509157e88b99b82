package io.backspool.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AuditTest {
    private final Workload workload = Workload.ofRandomValues(3, 100);
    private final Audit audit = new Audit(workload, IntStream.of(0, 1));

    @Test
    void refusesAnotherRecordsValue() {
        assertThatThrownBy(() -> show(0, workload.time(0), workload.key(), workload.value(1)))
                .hasMessageContaining("not the one");
    }

    @Test
    void refusesAWrongKey() {
        assertThatThrownBy(() -> show(0, workload.time(0), new byte[16], workload.value(0)))
                .hasMessageContaining("not the one");
    }

    @Test
    void refusesAWrongTime() {
        assertThatThrownBy(() -> show(0, 7, workload.key(), workload.value(0))).hasMessageContaining("not the one");
    }

    @Test
    void refusesAMissingRecord() {
        show(0);
        assertThatThrownBy(audit::end).hasMessageContaining("offset 1 is missing");
    }

    @Test
    void refusesARepeatedRecord() {
        show(0);
        assertThatThrownBy(() -> show(0)).hasMessageContaining("should be 1");
    }

    @Test
    void refusesAnExtraRecord() {
        show(0);
        show(1);
        assertThatThrownBy(() -> show(2)).hasMessageContaining("too many");
    }

    private void show(int record) {
        show(record, workload.time(record), workload.key(), workload.value(record));
    }

    private void show(long offset, long time, byte[] key, byte[] value) {
        audit.accept(offset, time, ByteBuffer.wrap(key), ByteBuffer.wrap(value));
    }
}
