package io.backspool.internal.durability;

/** A command that writes a store, other than by appending. */
enum Tool {
    IMPORT,
    CHECKPOINT,
    REPAIR;

    CrashScenario withSeed(long seed) {
        return switch (this) {
            case IMPORT -> new ImportCrashes(seed);
            case CHECKPOINT -> new CheckpointCrashes(seed);
            case REPAIR -> new RepairCrashes(seed);
        };
    }
}
