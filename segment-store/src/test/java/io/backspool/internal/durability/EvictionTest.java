package io.backspool.internal.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a file's sync does, and costs, after the file has lost its descriptor. */
class EvictionTest {
    private static final Path FILE = Path.of("/0.log");
    private static final int SMALL = 100;
    private static final int LARGE = 300_000;

    private final SimulatedDisk disk = new SimulatedDisk();
    private final AppendFiles files = new AppendFiles(disk);
    private final Random random = new Random(0);
    private final ByteBuffer appended = ByteBuffer.allocate(3 * LARGE);
    private final List<Call> calls = new ArrayList<>();
    private int neighbours;

    @ParameterizedTest
    @ValueSource(ints = {0, SMALL, LARGE})
    void aLostWriteThatIsStillCachedIsWrittenAgain(int laterBytes) throws IOException {
        AppendFiles.Tail file = evictedAfterALostWrite();
        append(file, laterBytes);

        file.sync();

        assertDurable();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, SMALL, LARGE})
    void aLostWriteThatHasLeftTheCacheFailsEverySync(int laterBytes) throws IOException {
        AppendFiles.Tail file = evictedAfterALostWrite();
        disk.dropCleanPages();
        append(file, laterBytes);

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(file::sync).hasMessageContainingAll("0.log", "bytes 100 to", "has lost a write");
        }
    }

    @Test
    void aLargeWriteKeepsItsDescriptorWhichReportsTheLoss() throws IOException {
        AppendFiles.Tail file = files.create(FILE);
        append(file, LARGE);
        disk.loseAWrite(random);
        crowd(0);

        assertThatThrownBy(file::sync).hasMessage(SimulatedDisk.LOST_WRITE);
    }

    @Test
    void largeWritesToManyFilesStayWithinTheDescriptors() throws IOException {
        crowd(64 << 10);
        crowd(64 << 10);
        assertThat(disk.held()).hasSize(128);

        files.close();

        assertThat(disk.held()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void whatIsAppendedDuringASyncIsLeftForTheNext(int bytes) throws IOException {
        AppendFiles.Tail file = files.create(FILE);
        append(file, bytes);
        disk.intercept(call -> {
            disk.intercept(SimulatedDisk.Interceptor.NONE);
            // The fsync has done its work, and another thread appends before it returns.
            try (var same = disk.openToWrite(FILE)) {
                same.sync();
            }
            append(file, bytes);
            return false;
        });

        file.sync();
        file.sync();

        assertDurable();
    }

    @Test
    void aFileThatKeptItsDescriptorIsNotReadBack() throws IOException {
        AppendFiles.Tail file = files.create(FILE);
        append(file, SMALL);
        append(file, LARGE);
        disk.intercept(calls::add);

        file.sync();

        assertThat(calls).containsExactly(Call.SYNC);
    }

    @Test
    void putsToAThousandPartitionsWaitForNoFsync() throws IOException {
        try (StoreWriter store = new StoreWriter(
                disk, InstantSource.system(), Inspection.STORE, StoreSettings.parse(Map.of()), task -> {})) {
            List<PartitionWriter> writers = new ArrayList<>();
            for (int partition = 0; partition < 1000; partition++) {
                writers.add(store.open(new TopicPartition("orders", partition)));
            }
            disk.intercept(calls::add);
            for (int offset = 0; offset < 3; offset++) {
                for (PartitionWriter writer : writers) {
                    writer.append(offset, offset, TimestampType.CREATE, null, new byte[SMALL], List.of());
                    writer.flushAndWriteBack();
                }
            }

            assertThat(calls).contains(Call.WRITE, Call.CLOSE).doesNotContain(Call.SYNC, Call.SYNC_DIRECTORY);
            assertThat(disk.held()).hasSizeLessThanOrEqualTo(1000 + 128);
        }
    }

    private AppendFiles.Tail evictedAfterALostWrite() throws IOException {
        AppendFiles.Tail file = files.create(FILE);
        append(file, SMALL);
        file.sync();
        // More than one buffer of the copy, in writes that are too small to keep the descriptor.
        for (int i = 0; i < 10; i++) {
            append(file, LARGE / 10);
        }
        disk.loseAWrite(random);
        crowd(0);
        return file;
    }

    private void crowd(int bytes) throws IOException {
        for (int i = 0; i < 128; i++) {
            files.create(Path.of("/" + ++neighbours + ".log")).append(ByteBuffer.allocate(bytes));
        }
    }

    private void append(AppendFiles.Tail file, int count) throws IOException {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        file.append(ByteBuffer.wrap(bytes));
        appended.put(bytes);
    }

    private void assertDurable() throws IOException {
        disk.syncDirectory(FILE.getRoot());
        appended.flip();
        for (int cut = 0; cut < 10; cut++) {
            byte[] found = SmallFiles.read(disk.afterPowerCut(random), FILE, Integer.MAX_VALUE);
            assertThat(ByteBuffer.wrap(found).mismatch(appended)).isEqualTo(-1);
        }
    }
}
