package io.backspool.internal.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.tools.Verifier;
import io.backspool.model.Finding;
import io.backspool.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs one job, such as an import or a repair, and checks what a crash or a fault at any of its calls leaves. */
abstract class CrashScenario {
    final Random random;
    private final long seed;
    private int points;

    /** The cleaner catches whatever is thrown at it, so each later crash reports this again. */
    private Crashes.@Nullable Violation violation;

    CrashScenario(long seed) {
        this.seed = seed;
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    /** The disk that the job starts on. */
    abstract SimulatedDisk prepare() throws IOException;

    abstract void run(SimulatedDisk disk) throws IOException;

    /** Ends whatever else uses the disk. */
    void stopOthers() throws IOException {}

    /** Checks a disk on which the job was stopped, and that it can still be done. */
    abstract void checkStopped(SimulatedDisk image) throws IOException;

    /** Checks a disk whose power was cut after the job had returned. */
    abstract void checkFinished(SimulatedDisk image) throws IOException;

    /**
     * Cuts the power, or kills the process, before each call that changes the disk. Returns the number of crashes.
     *
     * @param honoured says no to the fsyncs that are to do nothing
     */
    final int crashAtEachCall(Predicate<Call> honoured) throws IOException {
        SimulatedDisk disk = prepare();
        disk.intercept(call -> {
            if (call.changesTheDisk()) {
                check(() -> checkStopped(random.nextInt(3) == 0 ? disk.afterKill() : disk.afterPowerCut(random)));
            }
            return honoured.test(call);
        });
        run(disk);
        check(() -> checkFinished(disk.afterPowerCut(random)));
        disk.unobserved(this::stopOthers);
        for (int cut = 0; cut < 5; cut++) {
            check(() -> checkFinished(disk.afterPowerCut(random)));
        }
        return points;
    }

    /** Shows each call of the job to an observer. */
    final void runWithoutCrashes(Predicate<Call> observer) throws IOException {
        SimulatedDisk disk = prepare();
        disk.intercept(observer::test);
        run(disk);
    }

    /** The job is either done or reports the fault. */
    final void runUnder(Fault fault, Fault.Outage outage) throws IOException {
        SimulatedDisk disk = prepare();
        disk.intercept(outage);
        boolean finished = false;
        try {
            run(disk);
            finished = true;
        } catch (IOException e) {
            assertThat(e).hasMessageContaining(fault.name());
        }
        disk.unobserved(this::stopOthers);
        assertThat(disk.held()).isEmpty();
        if (finished) {
            checkFinished(disk.afterPowerCut(random));
        } else {
            checkStopped(random.nextBoolean() ? disk.afterKill() : disk.afterPowerCut(random));
        }
    }

    private void check(IoRunnable step) {
        if (violation != null) {
            throw new Crashes.Violation(String.valueOf(violation.getMessage()), violation);
        }
        points++;
        try {
            step.run();
        } catch (IOException | RuntimeException | AssertionError e) {
            violation = new Crashes.Violation(
                    getClass().getSimpleName() + " with seed " + seed + ", at crash point " + points + ": " + e, e);
            throw violation;
        }
    }

    /** Has a writer take some actions and stop cleanly. */
    final SimulatedDisk storeOf(List<Model> models, List<Action> actions) throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        try (Driver driver = new Driver(disk, models, random.nextLong(), Driver.SMALL_SEGMENTS)) {
            driver.open();
            for (Action action : actions) {
                driver.perform(action);
            }
        }
        return disk.afterKill();
    }

    static List<Finding> verify(SimulatedDisk disk, Path store) throws IOException {
        return Verifier.verify(disk, List.of(StoreDirectory.open(disk, store).path()), warning -> {}, Progress.NONE)
                .findings();
    }
}
