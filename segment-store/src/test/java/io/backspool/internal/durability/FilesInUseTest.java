package io.backspool.internal.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Query;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.query.ReplayPlanner;
import io.backspool.internal.segment.SegmentFileNames;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A file system that refuses to rename, replace or delete a file that is open or mapped, as Windows does. */
class FilesInUseTest {
    private final SimulatedDisk disk = new SimulatedDisk();
    private final Model model = new Model();
    private final Random random = new Random(0);

    @BeforeEach
    void protect() {
        disk.protectFilesInUse();
    }

    static LongStream seeds() {
        return LongStream.range(0, Boolean.getBoolean("backspool.full") ? 2000 : 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void rollingAndCleaningWorkBesideAReaderAndFinishOnceItLetsGo(long seed) throws IOException {
        try (Driver driver = new Driver(disk, model, seed)) {
            driver.open();
            try (ReplayPlanner idle = ReplayPlanner.open(disk, List.of(Inspection.STORE), warning -> {});
                    ReplayPlanner busy = ReplayPlanner.open(disk, List.of(Inspection.STORE), warning -> {})) {
                int count = 0;
                for (Action action : Workload.SHUFFLED.actions(seed)) {
                    if (action != Action.REBUILD_INDEX) {
                        driver.perform(action);
                    }
                    assertThat(Inspection.replay(busy, Query.allTopics())).isEqualTo(model.records);
                    if (count++ == 10) {
                        // It keeps these logs open and their indexes mapped to the end.
                        Inspection.replay(idle, Query.allTopics().from(Instant.ofEpochMilli(model.now - 2000)));
                    }
                    Driver.recoverAndGoOn(disk.afterPowerCut(random), model.copy(), random, () -> {});
                }
            }
            driver.perform(Action.SYNC);
            driver.tick();
            assertThat(Inspection.leftovers(disk)).isEmpty();
            Inspection.of(disk, model, random);
        }
        assertThat(disk.held()).isEmpty();
    }

    @Test
    void aFileInUseHoldsUpNoOtherDeletion() throws IOException {
        try (Driver driver = new Driver(disk, model, 0)) {
            driver.open();
            for (int i = 0; i < 3; i++) {
                driver.perform(Action.APPEND_ONE);
                driver.perform(Action.ROLL);
            }
            String first = SegmentFileNames.of(0, ".log");
            DiskFile inUse =
                    disk.openToRead(Inspection.STORE.resolve("orders-0").resolve(first));
            model.now += Model.RETENTION_MILLIS;
            driver.perform(Action.CLEAN);
            assertThat(model.records).isEmpty();
            assertThat(Inspection.leftovers(disk)).containsExactly(first);

            inUse.close();
            driver.tick();
            assertThat(Inspection.leftovers(disk)).isEmpty();
        }
    }

    @Test
    void aCommitWaitsForAReaderThatIsLookingAtTheManifest() throws IOException {
        try (Driver driver = new Driver(disk, model, 0)) {
            driver.open();
            DiskFile look = disk.openToRead(Inspection.STORE.resolve("orders-0").resolve("manifest"));
            disk.intercept(call -> {
                if (disk.refusals() == 2) {
                    look.close();
                }
                return true;
            });
            driver.perform(Action.NOTE);
        }
        assertThat(disk.refusals()).isEqualTo(2);
        Inspection.of(disk.afterPowerCut(random), model, random);
    }
}
