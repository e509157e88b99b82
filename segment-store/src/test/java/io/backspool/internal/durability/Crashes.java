package io.backspool.internal.durability;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;

/**
 * Runs a workload, and before each call that changes the disk, takes an image of a power cut and recovers it. At some
 * of those calls it goes deeper: it cuts the power, or kills the process, and then cuts the power at each call of the
 * recovery and of the writing that follows.
 */
final class Crashes {
    private final Workload workload;
    private final long seed;
    private final Random random;
    private final int deeperEvery;
    private final Predicate<Call> honoured;
    private int points;
    private int pointsAfterAnother;

    /**
     * @param deeperEvery one call in so many is followed by a second crash, or none if this is 0
     * @param honoured says no to the fsyncs that are to do nothing
     */
    Crashes(Workload workload, long seed, int deeperEvery, Predicate<Call> honoured) {
        this.workload = workload;
        this.seed = seed;
        this.deeperEvery = deeperEvery;
        this.honoured = honoured;
        random = new Random(seed);
    }

    Crashes run() throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        List<Model> models = Model.of(workload.partitions);
        Runnable crash = () -> firstCrash(disk, models);
        watch(disk, crash);
        Driver driver = workload.driver(disk, models, seed);
        driver.open();
        for (Action action : workload.actions(seed)) {
            driver.perform(action);
            crash.run();
        }
        driver.close();
        crash.run();
        return this;
    }

    int points() {
        return points;
    }

    int pointsAfterAnother() {
        return pointsAfterAnother;
    }

    private void watch(SimulatedDisk disk, Runnable crash) {
        disk.intercept(call -> {
            if (call.changesTheDisk()) {
                crash.run();
            }
            return honoured.test(call);
        });
    }

    private void firstCrash(SimulatedDisk disk, List<Model> models) {
        boolean deeper = deeperEvery > 0 && random.nextInt(deeperEvery) == 0;
        recover(disk.afterPowerCut(random), Model.copies(models), deeper);
        if (deeper) {
            recover(disk.afterKill(), Model.copies(models), true);
        }
    }

    private void recover(SimulatedDisk image, List<Model> models, boolean crashesAgain) {
        int point = ++points;
        Runnable crash = () -> {
            if (crashesAgain) {
                pointsAfterAnother++;
                recover(image.afterPowerCut(random), Model.copies(models), false);
            }
        };
        watch(image, crash);
        try {
            Driver.recoverAndGoOn(image, models, random, crash);
        } catch (Violation e) {
            throw e;
        } catch (IOException | RuntimeException | AssertionError e) {
            throw new Violation(workload + " with seed " + seed + ", at crash point " + point + ": " + e, e);
        }
    }

    /** A broken guarantee. It is an error, so that the store's own handlers do not take it for a fault of the disk. */
    static final class Violation extends AssertionError {
        private static final long serialVersionUID = 1;

        Violation(String message, Throwable cause) {
            super(message, cause);
        }
    }
}
