package io.backspool;

import static io.backspool.SampleStores.files;
import static io.backspool.SampleStores.flip;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.write;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayWarningsTest {
    @TempDir
    Path store;

    @Test
    void replaysThatRunTogetherEachHaveTheirOwnAndTheArchiveHearsOfAll() throws IOException {
        write(store, Map.of("compression.type", "none", "segment.bytes", "60000"), records(0, 2000));
        List<Path> logs = files(store, ".log");
        flip(logs.get(0), 100);
        flip(logs.get(2), 100);
        long second = baseOffset(logs.get(1));
        long third = baseOffset(logs.get(2));
        Query query = Query.allTopics().skipDamaged();
        List<String> all = new CopyOnWriteArrayList<>();

        try (Archive archive = Archive.open(List.of(store), all::add);
                Replay early = archive.replay(query.toOffset(second));
                Replay valid = archive.replay(query.fromOffset(second).toOffset(third));
                Replay late = archive.replay(query.fromOffset(third))) {
            CompletableFuture<Void> other = CompletableFuture.runAsync(() -> early.forEach(record -> {}));
            late.scan(record -> {});
            valid.scan(record -> {});
            other.join();

            assertThat(early.warnings()).singleElement().asString().contains(name(logs.get(0)));
            assertThat(late.warnings()).singleElement().asString().contains(name(logs.get(2)));
            assertThat(valid.warnings()).isEmpty();
            assertThat(all)
                    .containsExactlyInAnyOrder(
                            early.warnings().get(0), late.warnings().get(0));
        }
    }

    private static String name(Path log) {
        return String.valueOf(log.getFileName());
    }

    private static long baseOffset(Path log) {
        return Long.parseLong(name(log).replace(".log", ""));
    }
}
