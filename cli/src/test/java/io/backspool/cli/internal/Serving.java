package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** {@code backspool serve} on a thread of this process, and on a free port of loopback. */
final class Serving implements AutoCloseable {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final FutureTask<Integer> exitCode;
    private final Thread thread;

    Serving(Object store, Object... options) {
        String[] args = Stream.concat(
                        Stream.of("serve", "--store", store, "--listen", "127.0.0.1:0"), Stream.of(options))
                .map(Object::toString)
                .toArray(String[]::new);
        exitCode = new FutureTask<>(() -> Backspool.run(
                new Terminal(InputStream.nullInputStream(), out, err), InstantSource.fixed(Run.NOW), args));
        thread = new Thread(exitCode, "serve");
        thread.start();
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> err().contains("read-only") || exitCode.isDone());
        assertThat(exitCode.isDone()).as(err()).isFalse();
    }

    String err() {
        return err.toString(UTF_8);
    }

    /** The address that it prints. */
    String server() {
        return err().replaceFirst("(?s).*?Serving [^\n]* at (\\S+), read-only.*", "$1");
    }

    Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", server()));
    }

    KafkaConsumer<String, String> consumer(Map<String, String> settings) {
        return ConsumerTranscript.consumer(server(), settings);
    }

    /** A topic's records from its start to its end, as {@code partition@offset=value}. */
    List<String> read(String topic) {
        try (KafkaConsumer<String, String> consumer = consumer(Map.of())) {
            consumer.assign(ConsumerTranscript.partitions(consumer, topic));
            return ConsumerTranscript.readToEnd(consumer).stream()
                    .map(record -> record.partition() + "@" + record.offset() + "=" + record.value())
                    .toList();
        }
    }

    /** Stops it, and returns its exit code. */
    int stop() {
        thread.interrupt();
        assertThat(exitCode).as(err()).succeedsWithin(Duration.ofMinutes(1));
        assertThat(out.size()).isZero();
        return assertDoesNotThrow(() -> exitCode.get());
    }

    @Override
    public void close() {
        assertThat(stop()).as(err()).isZero();
    }
}
