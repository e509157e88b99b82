package io.backspool.internal.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.tools.StoreCopier;
import io.backspool.model.CheckpointSummary;
import io.backspool.model.Finding;
import io.backspool.model.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The kernel fails to write a file back, and tells only the descriptors that are open at the time. */
class LostWriteTest {
    private static final int SCALE = Boolean.getBoolean("backspool.full") ? 40 : 1;
    private static final int NEVER = -1;

    /** Loses a write before one call that changes the disk, and drops the clean pages some calls of any kind later. */
    private static final class Loss implements SimulatedDisk.Interceptor {
        private final SimulatedDisk disk;
        private final Random random;
        private int untilLoss;
        private int untilDrop;

        Loss(SimulatedDisk disk, Random random, int untilLoss, int untilDrop) {
            this.disk = disk;
            this.random = random;
            this.untilLoss = untilLoss;
            this.untilDrop = untilDrop;
        }

        @Override
        public boolean allows(Call call) {
            if (call.changesTheDisk() && untilLoss-- == 0) {
                disk.loseAWrite(random);
            }
            if (untilLoss < 0 && untilDrop-- == 0) {
                disk.dropCleanPages();
            }
            return true;
        }
    }

    @ParameterizedTest
    @CsvSource({"EVICTIONS, 2, 1", "SEVERAL_PARTITIONS, 4, 20", "BURSTS, 2, 3"})
    void nothingIsAcknowledgedOnTheWordOfAnotherDescriptor(Workload workload, int seeds, int stride)
            throws IOException {
        int failures = 0;
        for (long seed = 0; seed < seeds * SCALE; seed++) {
            Random random = new Random(seed);
            for (int number = random.nextInt(stride); ; number += stride) {
                SimulatedDisk disk = new SimulatedDisk();
                List<Model> models = Model.of(workload.partitions);
                Loss loss = new Loss(disk, random, number, random.nextBoolean() ? NEVER : random.nextInt(12));
                disk.intercept(loss);
                try {
                    failures += write(workload, seed, disk, models) ? 0 : 1;
                    checkAftermath(disk, models, random);
                } catch (IOException | RuntimeException | AssertionError e) {
                    throw new AssertionError(workload + " with seed " + seed + ", at call " + number + ": " + e, e);
                }
                if (loss.untilLoss >= 0) {
                    break;
                }
            }
        }
        assertThat(failures).isPositive();
    }

    /** Returns false if the writer reports the loss. */
    private static boolean write(Workload workload, long seed, SimulatedDisk disk, List<Model> models) {
        try (Driver driver = workload.driver(disk, models, seed)) {
            driver.open();
            for (Action action : workload.actions(seed)) {
                driver.perform(action);
            }
            return true;
        } catch (IOException e) {
            checkReported(e);
            return false;
        }
    }

    @Test
    void recoveryAcknowledgesNothingThatWasOnlyInThePageCache() throws IOException {
        for (long seed = 0; seed < 4 * SCALE; seed++) {
            Random random = new Random(seed);
            SimulatedDisk killed = new SimulatedDisk();
            Model before = new Model();
            Driver first = new Driver(killed, before, seed);
            first.open();
            for (Action action : List.of(Action.APPEND, Action.SYNC, Action.APPEND, Action.APPEND)) {
                first.perform(action);
            }
            killed.loseAWrite(random);
            for (int number = 0; ; number++) {
                SimulatedDisk disk = killed.afterKill();
                List<Model> models = List.of(before.copy());
                int[] untilDrop = {number};
                disk.intercept(call -> {
                    if (untilDrop[0]-- == 0) {
                        disk.dropCleanPages();
                    }
                    return true;
                });
                try (Driver driver = new Driver(disk, models.get(0), seed)) {
                    driver.open();
                    driver.resume();
                } catch (IOException e) {
                    checkReported(e);
                }
                try {
                    checkAftermath(disk, models, random);
                } catch (IOException | RuntimeException | AssertionError e) {
                    throw new AssertionError("Seed " + seed + ", at call " + number + ": " + e, e);
                }
                if (untilDrop[0] >= 0) {
                    break;
                }
            }
        }
    }

    @Test
    void aCheckpointDoesNotVouchForWhatTheSourceHasLost() throws IOException {
        int reported = 0;
        for (long seed = 0; seed < Math.max(40, 20 * SCALE); seed++) {
            Random random = new Random(seed);
            SimulatedDisk disk = new SimulatedDisk();
            Model model = new Model();
            Driver driver = new Driver(disk, model, seed);
            driver.open();
            for (Action action : List.of(Action.APPEND, Action.SYNC, Action.APPEND, Action.ROLL, Action.APPEND)) {
                driver.perform(action);
            }
            Loss loss = new Loss(disk, random, 0, random.nextInt(150));
            // The writer's own fsyncs stay undone.
            disk.shareWith(() -> {});
            disk.intercept(loss);

            CheckpointSummary summary = StoreCopier.make(
                    StoreDirectory.open(disk, Inspection.STORE), CheckpointCrashes.COPY, Progress.NONE);

            if (summary.problems().isEmpty()) {
                SimulatedDisk image = disk.afterPowerCut(random);
                // An index that fails its checksum costs only a scan.
                assertThat(CrashScenario.verify(image, CheckpointCrashes.COPY))
                        .allMatch(finding -> finding.kind() == Finding.Kind.INDEX);
            } else {
                assertThat(summary.problems()).allMatch(problem -> problem.contains(".log is damaged"));
                reported++;
            }
        }
        assertThat(reported).isPositive();
    }

    private static void checkReported(IOException failure) {
        assertThat(failure.getMessage())
                .containsAnyOf(SimulatedDisk.LOST_WRITE, "has lost a write", "does not hold what was just written");
    }

    private static void checkAftermath(SimulatedDisk disk, List<Model> models, Random random) throws IOException {
        assertThat(disk.held()).isEmpty();
        disk.intercept(SimulatedDisk.Interceptor.NONE);
        Inspection.of(disk.afterPowerCut(random), models, random);
        Driver.recoverAndGoOn(disk, models, random, () -> {});
    }
}
