package io.backspool.internal.durability;

import static io.backspool.internal.durability.Action.APPEND;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.tools.ImportStagingArea;
import io.backspool.internal.tools.PartitionImport;
import io.backspool.internal.tools.StoredRecords;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/**
 * Imports three partitions, with a new generation, into a store that has two of them or does not exist. A crash leaves
 * each a prefix, and importing again adds the rest.
 */
final class ImportCrashes extends CrashScenario {
    private final List<Model> models = Model.of(3);

    ImportCrashes(long seed) {
        super(seed);
    }

    @Override
    SimulatedDisk prepare() throws IOException {
        SimulatedDisk disk = random.nextInt(3) == 0
                ? new SimulatedDisk()
                : storeOf(models.subList(0, 2), List.of(APPEND, APPEND, APPEND));
        for (Model model : models) {
            long offset = model.acknowledged.offset();
            for (int i = random.nextInt(4, 14); i > 0; i--) {
                offset += 1 + random.nextInt(2);
                model.offer(0, offset, 8 + random.nextInt(150), random);
            }
        }
        models.get(random.nextInt(3)).offer(1, 7, 20, random);
        return disk;
    }

    /** The input has every record of the models, so those that the store holds are skipped. */
    @Override
    void run(SimulatedDisk disk) throws IOException {
        StoreSettings settings = Driver.settings(random, Driver.SMALL_SEGMENTS);
        SimulatedDisk seen = disk.afterKill();
        try (ImportStagingArea staging = new ImportStagingArea();
                StoredRecords stored = new StoredRecords(seen, Inspection.STORE)) {
            List<PartitionImport> partitions = new ArrayList<>();
            for (Model model : models) {
                Inspection.of(seen, model, random);
                PartitionImport partition = new PartitionImport(
                        model.partition, settings.forTopic(model.partition.topic()), stored, staging);
                for (ArchivedRecord record : model.records) {
                    partition.add(record);
                }
                partitions.add(partition);
            }
            try (StoreWriter writer = new StoreWriter(
                    disk,
                    InstantSource.system(),
                    Inspection.STORE,
                    settings,
                    random.nextBoolean() ? Runnable::run : task -> {})) {
                PartitionImport.commit(partitions, new StoreDirectory(disk, Inspection.STORE), writer, written -> {});
            }
        }
    }

    @Override
    void checkStopped(SimulatedDisk image) throws IOException {
        run(image);
        checkFinished(image.afterPowerCut(random));
    }

    @Override
    void checkFinished(SimulatedDisk image) throws IOException {
        for (Model model : models) {
            Model imported = model.copy();
            imported.acknowledged = Position.of(model.records.get(model.records.size() - 1));
            Inspection.of(image, imported, random);
        }
    }
}
