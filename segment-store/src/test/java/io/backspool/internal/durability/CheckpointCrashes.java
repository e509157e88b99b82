package io.backspool.internal.durability;

import static io.backspool.internal.durability.Action.APPEND;
import static io.backspool.internal.durability.Action.CLEAN;
import static io.backspool.internal.durability.Action.NEW_GENERATION;
import static io.backspool.internal.durability.Action.NOTE;
import static io.backspool.internal.durability.Action.ROLL;
import static io.backspool.internal.durability.Action.SYNC_ALL;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.tools.StoreCopier;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.CheckpointSummary;
import io.backspool.model.Progress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies two partitions while their writer appends, rolls and cleans between the copy's calls. A crash leaves the
 * source as it would have anyway, and a destination that is whole or is no store.
 */
final class CheckpointCrashes extends CrashScenario {
    static final Path COPY = Path.of("/backup/copy").toAbsolutePath();

    private static final List<Action> MEANWHILE = List.of(APPEND, APPEND, ROLL, SYNC_ALL, CLEAN, NEW_GENERATION);

    private final List<Model> sources = Model.of(2);

    /** All that was readable when the copy began counts as acknowledged, and what came later may be there. */
    private List<Model> copies = List.of();

    private @Nullable Driver driver;

    CheckpointCrashes(long seed) {
        super(seed);
    }

    @Override
    SimulatedDisk prepare() throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        driver = new Driver(disk, sources, random.nextLong(), Driver.SMALL_SEGMENTS);
        driver.open();
        for (Action action : List.of(
                APPEND, APPEND, ROLL, NEW_GENERATION, APPEND, APPEND, NOTE, APPEND, SYNC_ALL, APPEND, ROLL, APPEND)) {
            driver.perform(action);
        }
        copies = Model.copies(sources);
        for (Model copy : copies) {
            copy.acknowledged = Inspection.of(disk.afterKill(), copy, random).end();
        }
        return disk;
    }

    @Override
    void run(SimulatedDisk disk) throws IOException {
        disk.shareWith(() -> {
            try {
                if (random.nextInt(40) == 0) {
                    disk.unobserved(() -> act(MEANWHILE.get(random.nextInt(MEANWHILE.size()))));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        CheckpointSummary summary = StoreCopier.make(StoreDirectory.open(disk, Inspection.STORE), COPY, Progress.NONE);
        assertThat(summary.problems()).isEmpty();
        for (Model copy : copies) {
            Inspection found = Inspection.of(disk.afterKill(), COPY, copy, random);
            copy.settle(found.end(), found.records());
        }
    }

    /** The copy must not change with the files that it shares. */
    @Override
    void stopOthers() throws IOException {
        for (Action action : List.of(APPEND, APPEND, CLEAN)) {
            requireNonNull(driver).perform(action);
        }
        requireNonNull(driver).close();
    }

    private void act(Action action) throws IOException {
        requireNonNull(driver).perform(action);
        for (int i = 0; i < sources.size(); i++) {
            Model copy = copies.get(i);
            for (ArchivedRecord record : sources.get(i).records) {
                if (!copy.records.contains(record)) {
                    copy.records.add(record);
                }
            }
            copy.now = sources.get(i).now;
            copy.cleaning |= action == CLEAN;
        }
    }

    @Override
    void checkStopped(SimulatedDisk image) throws IOException {
        Inspection.of(image, sources, random);
        try {
            StoreDirectory.open(image, COPY);
        } catch (BadInputException e) {
            assertThat(e).hasMessageContaining("is not a Backspool store");
            return;
        }
        checkFinished(image);
    }

    @Override
    void checkFinished(SimulatedDisk image) throws IOException {
        assertThat(verify(image, COPY)).isEmpty();
        for (Model copy : copies) {
            StoreDirectory store = new StoreDirectory(image, COPY);
            for (ArchivedRecord record :
                    Inspection.of(image, COPY, copy, random).records()) {
                assertThat(store.expected().contains(store.generation(copy.partition, record.generation())))
                        .as("the copy would notice the deletion of %s", record)
                        .isTrue();
            }
        }
    }
}
