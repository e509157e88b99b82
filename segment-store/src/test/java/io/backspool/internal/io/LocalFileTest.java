package io.backspool.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileTest {
    @TempDir
    Path directory;

    @Test
    void interruptedThreadDoesItsWorkAndStaysInterrupted() throws IOException {
        Path path = directory.resolve("log");
        ByteBuffer read = ByteBuffer.allocate(10);
        Thread.currentThread().interrupt();
        try (DiskFile file = Disk.local().create(path)) {
            file.writeAll(UTF_8.encode("orders"), 0);
            file.truncate(5);
            file.sync();
            Disk.local().syncDirectory(directory);
            file.fill(read, 1);

            assertThat(file.size()).isEqualTo(5);
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
        } finally {
            Thread.interrupted();
        }

        assertThat(read.flip()).isEqualTo(UTF_8.encode("rder"));
        assertThat(path).hasContent("order");
    }

    @Test
    void interruptsInTheMidstOfLargeTransfersLoseNothing() throws Exception {
        byte[] noise = new byte[(5 << 20) + 1];
        new Random(1).nextBytes(noise);
        try (DiskFile file = Disk.local().create(directory.resolve("log"))) {
            FutureTask<ByteBuffer> roundTrip = new FutureTask<>(() -> {
                file.writeAll(ByteBuffer.wrap(noise), 7);
                file.sync();
                ByteBuffer read = ByteBuffer.allocate(noise.length + 100);
                file.fill(read, 7);
                return read.flip();
            });
            Thread worker = new Thread(roundTrip);
            worker.start();
            while (!roundTrip.isDone()) {
                worker.interrupt();
            }

            assertThat(roundTrip.get()).isEqualTo(ByteBuffer.wrap(noise));
            assertThat(file.size()).isEqualTo(7L + noise.length);
        }
    }

    @Test
    void failureNamesTheFile() throws IOException {
        Path path = directory.resolve("log");
        DiskFile file = Disk.local().create(path);
        file.close();

        assertThatThrownBy(() -> file.writeAll(ByteBuffer.allocate(1), 0))
                .hasMessageStartingWith("Cannot write " + path);
        assertThatThrownBy(() -> file.fill(ByteBuffer.allocate(1), 0)).hasMessageStartingWith("Cannot read " + path);
        assertThatThrownBy(file::sync).hasMessageStartingWith("Cannot sync " + path);
    }
}
