package io.backspool.connect.internal;

import io.backspool.Bucket;
import io.backspool.internal.ingest.IngestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;

/** A directory that a history's workers upload to now and then, while it comes and goes and they lose their disks. */
final class SimulatedBucket {
    private final Path mount;
    private final Path unmounted;
    private final Random random;
    private final boolean goesAway;
    private IngestStore task;

    SimulatedBucket(Path dir, long seed, boolean goesAway) throws IOException {
        mount = Files.createDirectory(dir.resolve("mount"));
        unmounted = dir.resolve("unmounted");
        random = new Random(seed);
        this.goesAway = goesAway;
    }

    Bucket bucket() {
        return Bucket.at(mount.resolve("bucket").toUri().toString());
    }

    /** Whatever is uploaded leaves the disk when its partition next opens. */
    Map<String, String> settings() {
        return Map.of("remote.url", bucket().toString(), "local.retention.ms", "0");
    }

    IngestStore.Opener watching(IngestStore.Opener stores) {
        return (clock, path, config) -> {
            task = stores.open(clock, path, config);
            return task;
        };
    }

    void step() throws IOException {
        if (random.nextInt(8) == 0) {
            task.uploadNow();
            if (Files.exists(unmounted)) {
                comeBack();
            } else if (goesAway && random.nextInt(4) == 0) {
                Files.move(mount, unmounted);
            }
        }
    }

    void comeBack() throws IOException {
        if (Files.exists(unmounted)) {
            Files.move(unmounted, mount);
        }
    }

    void upload() throws IOException {
        comeBack();
        task.uploadNow();
    }

    /** Call it while no task runs. */
    void mayLoseDisk(List<Path> stores) throws IOException {
        Path store = stores.get(random.nextInt(stores.size()));
        if (random.nextInt(3) == 0 && Files.exists(store)) {
            Files.move(store, store.resolveSibling("lost-" + UUID.randomUUID()));
        }
    }
}
