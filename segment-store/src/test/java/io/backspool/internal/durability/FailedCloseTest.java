package io.backspool.internal.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.IoRunnable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A network file system reports a lost write when the descriptor closes, so the file's own writer has to hear. */
class FailedCloseTest {
    private static final int SHARED_DESCRIPTORS = 112;

    private final SimulatedDisk disk = new SimulatedDisk();
    private final AppendFiles files = new AppendFiles(disk);
    private AppendFiles.Tail oldest;

    @BeforeEach
    void useEveryDescriptorAndFailTheNextClose() throws IOException {
        oldest = files.create(Path.of("/oldest.log"));
        oldest.append(UTF_8.encode("unsynced"));
        for (int i = 1; i < SHARED_DESCRIPTORS; i++) {
            files.create(Path.of("/" + i + ".log"));
        }
        AtomicBoolean failed = new AtomicBoolean();
        disk.intercept(call -> {
            if (call == Call.CLOSE && !failed.getAndSet(true)) {
                throw new IOException("Disk quota exceeded");
            }
            return true;
        });
    }

    @Test
    void failsTheFileThatLostItsDescriptorAndNotTheOneThatTookIt() throws IOException {
        try (AppendFiles.Tail newest = files.create(Path.of("/newest.log"))) {
            newest.append(UTF_8.encode("safe"));
            newest.sync();
        }

        for (IoRunnable call :
                List.<IoRunnable>of(oldest::sync, () -> oldest.append(UTF_8.encode("more")), oldest::close)) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("oldest.log", "Disk quota exceeded");
        }
        files.close();
        assertThat(disk.held()).isEmpty();
    }

    @Test
    void isThrownByTheCloseOfAllTheFiles() {
        assertThatThrownBy(files::close).hasMessageContaining("Disk quota exceeded");
        assertThat(disk.held()).isEmpty();
    }
}
