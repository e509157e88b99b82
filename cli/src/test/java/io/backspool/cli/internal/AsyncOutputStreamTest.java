package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AsyncOutputStreamTest {
    @Test
    void aFlushDeliversAllThatWasWrittenInOrder() throws IOException {
        Random random = new Random(1);
        byte[] bytes = new byte[5 << 20];
        random.nextBytes(bytes);
        ByteArrayOutputStream target = new ByteArrayOutputStream();
        try (AsyncOutputStream out = new AsyncOutputStream(target)) {
            for (int at = 0; at < bytes.length; ) {
                int count = Math.min(bytes.length - at, random.nextInt(700_000));
                out.write(bytes, at, count);
                at += count;
                if (at == bytes.length || random.nextInt(4) == 0) {
                    out.flush();
                    assertThat(target.size()).isEqualTo(at);
                }
            }
        }
        assertThat(target.toByteArray()).isEqualTo(bytes);
    }

    @Test
    void aFailureReachesTheCallerAndNothingIsWrittenPastIt() {
        IOException full = new IOException("No space left on device");
        int[] attempts = {0};
        OutputStream target = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                attempts[0]++;
                throw full;
            }
        };
        try (AsyncOutputStream out = new AsyncOutputStream(target)) {
            assertThatThrownBy(() -> out.write(new byte[4 << 20])).isSameAs(full);
            assertThatThrownBy(out::flush).isInstanceOf(IOException.class).isNotSameAs(full);
        }
        assertThat(attempts[0]).isEqualTo(1);
    }
}
