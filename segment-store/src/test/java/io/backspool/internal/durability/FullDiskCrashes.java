package io.backspool.internal.durability;

import static io.backspool.internal.durability.Action.APPEND;
import static io.backspool.internal.durability.Action.APPEND_ONE;
import static io.backspool.internal.durability.Action.CLEAN;
import static io.backspool.internal.durability.Action.EVICT;
import static io.backspool.internal.durability.Action.NEW_GENERATION;
import static io.backspool.internal.durability.Action.ROLL;
import static io.backspool.internal.durability.Action.START_SYNC;
import static io.backspool.internal.durability.Action.SYNC;
import static io.backspool.internal.durability.Action.SYNC_ALL;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;

/**
 * Writes two partitions until the disk is full, and goes on trying as the sink does. Nobody makes room, so only
 * retention can. After a crash the disk is as small as it was.
 */
final class FullDiskCrashes extends CrashScenario {
    private static final List<Action> ACTIONS =
            List.of(APPEND, APPEND, APPEND, APPEND, APPEND, APPEND, SYNC, SYNC, START_SYNC, ROLL, EVICT);

    private final List<Model> models = Model.of(2);
    private final int capacity = random.nextInt(6000, 9000);

    FullDiskCrashes(long seed) {
        super(seed);
    }

    @Override
    SimulatedDisk prepare() throws IOException {
        SimulatedDisk disk = storeOf(models, List.of(APPEND, ROLL, APPEND, APPEND, NEW_GENERATION));
        disk.limitTo(capacity);
        return disk;
    }

    @Override
    void run(SimulatedDisk disk) throws IOException {
        try (Driver driver = new Driver(disk, models, random.nextLong(), Driver.SMALL_SEGMENTS)) {
            driver.open();
            for (int failedRetries = 0; failedRetries < 3; ) {
                driver.performOrPause(ACTIONS.get(random.nextInt(ACTIONS.size())));
                failedRetries += driver.retryPaused() ? 0 : 1;
                // Nothing expires by chance, so the disk does fill.
                models.forEach(model -> model.now = Math.min(model.now, Model.START + Model.RETENTION_MILLIS / 2));
            }
            driver.performOrPause(CLEAN);
            expireAndGoOn(driver, models);
        }
    }

    private static void expireAndGoOn(Driver driver, List<Model> models) throws IOException {
        models.forEach(model -> model.now += 2 * Model.RETENTION_MILLIS);
        for (int round = 0; round < 3; round++) {
            driver.retryPaused();
            driver.cleanEachOrPause();
        }
        assertThat(driver.retryPaused()).as("every partition is written again").isTrue();
        driver.perform(APPEND_ONE);
        driver.perform(SYNC_ALL);
    }

    @Override
    void checkStopped(SimulatedDisk image) throws IOException {
        List<Model> expected = Model.copies(models);
        if (random.nextBoolean()) {
            Driver.recoverAndGoOn(image, expected, random, () -> {});
            return;
        }
        Inspection.of(image, expected, random);
        image.limitTo(capacity);
        try (Driver driver = new Driver(image, expected, random.nextLong(), Driver.SMALL_SEGMENTS)) {
            driver.openPaused();
            driver.retryPaused();
            expireAndGoOn(driver, expected);
        }
        assertThat(image.held()).isEmpty();
        Inspection.of(image.afterPowerCut(random), expected, random);
    }

    @Override
    void checkFinished(SimulatedDisk image) throws IOException {
        Inspection.of(image, models, random);
    }
}
