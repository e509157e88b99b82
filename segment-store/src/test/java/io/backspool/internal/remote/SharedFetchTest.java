package io.backspool.internal.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** No background thread is free here, so the first caller makes the request. */
class SharedFetchTest {
    private final AtomicInteger requests = new AtomicInteger();

    @Test
    void interruptFailsOnlyTheThreadThatGetsIt() throws IOException {
        SharedFetch<Integer> fetch = new SharedFetch<>(unstarted -> {}, () -> {
            if (requests.incrementAndGet() == 1) {
                Thread.currentThread().interrupt();
                throw new IOException("The provider's own words.");
            }
            return requests.get();
        });

        try {
            assertThatThrownBy(fetch::finish).isInstanceOf(InterruptedIOException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }

        assertThat(fetch.finish()).isEqualTo(2);
        assertThat(fetch.finish()).isEqualTo(2);
    }

    @Test
    void anyOtherFailureIsShared() {
        SharedFetch<Integer> fetch = new SharedFetch<>(unstarted -> {}, () -> {
            throw new InterruptedIOException("Time-out " + requests.incrementAndGet());
        });

        assertThatThrownBy(fetch::finish).hasMessage("Time-out 1");
        assertThatThrownBy(fetch::finish).hasMessage("Time-out 1");
    }
}
